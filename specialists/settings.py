"""What the engine reads from the environment or `.env`. Each part is handed only its own settings."""

from pathlib import Path
from typing import Annotated

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, SecretStr
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


# A list as people type it: separated by commas or spaces.
Listed = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SPECIALISTS_",
        env_file=".env",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        hide_input_in_errors=True,
    )

    home: Path = Field(user_data_path("specialists"), description="The data folder.")


class ModelSettings(Settings):
    api_key: SecretStr | None = Field(
        None, validation_alias="ANTHROPIC_API_KEY", description="The key for Claude."
    )
    base_url: str | None = Field(
        None,
        validation_alias="ANTHROPIC_BASE_URL",
        description="Another server that speaks the Messages API.",
    )
    model: str = Field("claude-sonnet-5-6", description="The model of the specialists.")
    fast_model: str = Field("claude-haiku-5-5", description="The model that routes, searches and checks.")
    model_timeout: float = Field(120, gt=0, description="Seconds that one model call may take.")
    run_cap_usd: float = Field(2, gt=0, description="What one run may spend.")


class WebSettings(Settings):
    searxng_url: str | None = Field(None, description="A SearXNG server to search with, in place of Claude.")
    blocked_sites: Listed = Field((), description="Sites that are never read.")
    private_hosts: Listed = Field((), description="Hosts that may be fetched although they are not public.")
    web_proxy: str | None = Field(None, description="An HTTP proxy for fetching pages.")
    web_ca_file: Path | None = Field(None, description="More certificates to trust when fetching pages.")
    page_seconds: float = Field(20, gt=0, description="Seconds that downloading one page may take.")
    page_cache_seconds: float = Field(900, ge=0, description="Seconds for which a page is not fetched again.")


class FileSettings(Settings):
    max_files: int = Field(10, gt=0, description="Files in one message.")
    max_file_mb: int = Field(50, gt=0, description="Size of one file.")
    max_unpacked_mb: int = Field(500, gt=0, description="Size of one Office file, unpacked.")
    max_text_mb: int = Field(10, gt=0, description="The text in one file or web page.")
    max_pdf_pages: int = Field(1000, gt=0, description="Pages in one PDF.")
    reader_seconds: float = Field(60, gt=0, description="Seconds that reading a file or one query may take.")
    reader_memory_mb: int = Field(2048, gt=0, description="Memory that reading a file or one query may take.")


class ResearchSettings(Settings):
    instructions: Path | None = Field(None, description="A folder whose files override `instructions/`.")
    max_subjects: int = Field(8, gt=1, description="Subjects in one comparison.")
    router_timeout: float = Field(20, gt=0, description="Seconds after which the router is passed over.")
    context_chars: int = Field(14_000, gt=500, description="Source text that one specialist call is given.")
