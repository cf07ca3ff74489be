"""Whatever a broken guard would connect to here is a server of our own on loopback."""

import socket
from ipaddress import ip_address

import pytest
import pytest_asyncio
from aiohttp import web as http
from aiohttp.test_utils import RawTestServer

from specialists.failures import Unreadable
from specialists.sources.web.guard import is_public
from tests.specialists.sources.samples import texts

on_shared_loop = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(loop_scope="module")
async def intranet(monkeypatch):
    """A server on loopback, and a resolver that gives its address for every name."""

    async def answer(request):
        server.hosts.append(request.url.host)
        if "to" in request.query:
            raise http.HTTPFound(request.query["to"])
        return http.Response(text="Inside words.")

    def resolve(host, port, *options, **named):
        return [(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", ("127.0.0.1", port))]

    async with RawTestServer(answer) as server:
        server.hosts = []
        monkeypatch.setattr(socket, "getaddrinfo", resolve)
        yield server


@on_shared_loop
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "127.1", "2130706433", "looks-public.example"])
async def test_private_addresses_are_refused_also_after_a_redirect(intranet, fetcher, host):
    reader = await fetcher(private_hosts="wiki.example")
    target = f"http://{host}:{intranet.port}/"
    for url in (target, f"http://wiki.example:{intranet.port}/?to={target}"):
        with pytest.raises(Unreadable, match="not at a public address"):
            await reader.read(url)
    assert set(intranet.hosts) == {"wiki.example"}


@on_shared_loop
async def test_a_robots_file_cannot_redirect_to_a_private_address(intranet, fetcher):
    async def answer(request):
        if request.path == "/robots.txt":
            raise http.HTTPFound(intranet.make_url("/"))
        return http.Response(text="Some words.")

    async with RawTestServer(answer) as site:
        reader = await fetcher(private_hosts="wiki.example")
        with pytest.raises(Unreadable, match="not at a public address"):
            await reader.read(f"http://wiki.example:{site.port}/")
    assert not intranet.hosts


@on_shared_loop
@pytest.mark.parametrize("host", ["127.0.0.1", "Wiki.example"])
async def test_a_listed_host_is_read_directly_whatever_the_environment_says(
    intranet, fetcher, web, monkeypatch, host
):
    monkeypatch.setenv("http_proxy", web.proxy.url)
    monkeypatch.setenv("no_proxy", "")
    reader = await fetcher(private_hosts=host, web_proxy=None)
    assert texts(await reader.read(f"http://{host}:{intranet.port}/")) == ["Inside words."]


@on_shared_loop
@pytest.mark.parametrize("host", ["127.0.0.1", "[::1]", "0x7f.0.0.1", "localhost.", "wiki", "db.internal"])
async def test_a_proxy_is_not_asked_for_what_is_plainly_private(web, fetcher, host):
    web.redirect("http://site.example/", f"http://{host}/")
    reader = await fetcher()
    for url in (f"http://{host}/", "http://site.example/"):
        with pytest.raises(Unreadable, match="not at a public address"):
            await reader.read(url)
    assert web.requested == ["http://site.example/"]


def test_which_addresses_are_public():
    private = "10.0.0.1 100.64.0.1 169.254.1.1 0.0.0.0 224.0.0.1 192.0.0.100 fd00::1 fe80::1 ff0e::1"
    wrapped = "::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1::"
    public = ["11.0.0.1", "2600::1", "64:ff9b::11.0.0.1"]
    addresses = [*private.split(), *wrapped.split(), *public]
    assert [address for address in addresses if is_public(ip_address(address))] == public
