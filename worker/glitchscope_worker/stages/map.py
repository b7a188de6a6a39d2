"""Lay out the 3D map."""

from glitchscope.catalog.database import insert_rows
from glitchscope.catalog.tables import Map, Position
from glitchscope.parameters.learning import LearningParameters, MapParameters
from glitchscope_worker.science.mapping import lay_out
from glitchscope_worker.stages.context import Context
from glitchscope_worker.stages.hardware import choose_device
from glitchscope_worker.stages.latents import load_latents


def run(context: Context) -> None:
    p = LearningParameters.among(context.job.parameters)
    with context.catalog.session() as session:
        model_id = context.run(session).model_id
        trigger_ids, latents = load_latents(session, model_id)
    device = choose_device(context.catalog.settings)
    positions = lay_out(latents.to(device), p.map_neighbours, p.min_dist, p.seed)
    with context.finish() as (session, _, _):
        new = Map(
            model_id=model_id,
            parameters=p.model_dump(include={"seed", *MapParameters.model_fields}),
        )
        session.add(new)
        session.flush()
        rows = [
            {"map_id": new.id, "trigger_id": trigger_id, "x": x, "y": y, "z": z}
            for trigger_id, (x, y, z) in zip(trigger_ids, positions.tolist(), strict=True)
        ]
        insert_rows(session, Position, rows)
        context.run(session).map_id = new.id
