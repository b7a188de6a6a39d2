"""Check for disk space before a task starts."""

from sqlalchemy import func, select

from glitchscope.catalog.tables import Shard
from glitchscope.jobs import questions
from glitchscope.scanformat import DURATIONS, SCAN_SIZE, VIEW_SIZE
from glitchscope.storage import check_space, keep_reserve
from glitchscope_worker.stages.context import Context

LEAST_BYTES = 100e6  # for a model, its checkpoints and the catalog's growth
GLITCH_BYTES = len(DURATIONS) * (SCAN_SIZE**2 + 2 * VIEW_SIZE**2)
SECONDS_PER_GLITCH = 100  # a quiet detector, so that no job is refused that would have fitted


def check_room(context: Context) -> None:
    if context.job.kind != questions.KIND:
        check_space(context.home, LEAST_BYTES + GLITCH_BYTES * _glitches_to_draw(context))
        keep_reserve(context.home)


def _glitches_to_draw(context: Context) -> float:
    """Estimate how many scans are still to come in the dataset that the task works on."""
    if not context.task.shards:
        return 0
    with context.catalog.session() as session:
        shard = session.get_one(Shard, context.task.shards[0])
        left = select(Shard).filter_by(dataset_id=shard.dataset_id, path=None)
        if shard.plan.get("search"):
            seconds = session.scalar(left.with_only_columns(func.sum(Shard.end - Shard.start)))
            return float(seconds or 0) / SECONDS_PER_GLITCH
        # A shard of imported triggers has at least one.
        shards = session.scalar(left.with_only_columns(func.count(Shard.id))) or 0
        return shards * max(len(shard.plan.get("images", ())), 1)
