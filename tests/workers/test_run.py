from bot.replies.blocks import Message
from bot.replies.parcels import Parcel
from bot.replies.poster import Poster
from workers.run import UNEXPECTED, Bench, Run


class Unsendable(Run):
    async def prepare(self):
        return Parcel([Message("An answer", [{"type": object()}])])


async def test_a_fault_in_the_posting_itself_ends_in_one_plain_reply(workspace, thread, record):
    [order] = await record.orders()
    poster = Poster(workspace.slack, record, workspace.me.user)
    await Unsendable(Bench(workspace, engine=None), poster, order).carry_out()

    assert (thread.text, thread.buttons) == (UNEXPECTED, ["Retry"])
    assert await record.orders() == []
