import asyncio

from photolore.streams.outbox import Outbox
from photolore.streams.records import Batch, Output


class Valid(Batch):
    async def finish(self, outputs=(), then=None): ...


class SlowSender:
    def __init__(self):
        self.may_answer, self.keys = asyncio.Event(), []

    async def send(self, outputs):
        await self.may_answer.wait()
        self.keys += [key for output in outputs for key in output.keys]


async def test_a_slow_output_holds_up_its_agent_and_nothing_counts_until_it_is_acknowledged():
    outbox, taken, acknowledged = Outbox(sender := SlowSender()), [], []
    keys = [b"%d" % number for number in range(100)]

    async def agent():
        for key in keys:
            taken.append(key)
            outputs = [Output("topic", [key], [bytes(4 << 20)])]
            await outbox.put(Valid(), outputs, lambda key=key: acknowledged.append(key))

    sending, putting = asyncio.create_task(outbox.run()), asyncio.create_task(agent())
    await asyncio.sleep(0.1)
    assert (len(taken), acknowledged) == (5, [])
    sender.may_answer.set()
    await putting
    await asyncio.sleep(0.1)
    sending.cancel()
    assert sender.keys == acknowledged == keys
