"""Add what curation, imported triggers and updates keep."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "rejection",
        sa.Column("event_id", sa.Integer(), nullable=False),
        sa.Column("glitch_id", sa.Integer(), nullable=False),
        sa.Column("family_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["event_id"], ["label_event.id"], name=op.f("fk_rejection_event_id")
        ),
        sa.ForeignKeyConstraint(["family_id"], ["family.id"], name=op.f("fk_rejection_family_id")),
        sa.ForeignKeyConstraint(["glitch_id"], ["glitch.id"], name=op.f("fk_rejection_glitch_id")),
        sa.PrimaryKeyConstraint("event_id", "glitch_id", name=op.f("pk_rejection")),
    )
    op.create_index(op.f("ix_rejection_glitch_id"), "rejection", ["glitch_id"], unique=False)
    op.create_table(
        "witness",
        sa.Column("glitch_id", sa.Integer(), nullable=False),
        sa.Column("channel", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["glitch_id"], ["glitch.id"], name=op.f("fk_witness_glitch_id")),
        sa.PrimaryKeyConstraint("glitch_id", name=op.f("pk_witness")),
    )
    op.create_table(
        "addition",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["dataset.id"], name=op.f("fk_addition_dataset_id")
        ),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name=op.f("fk_addition_run_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_addition")),
    )
    op.create_index(
        op.f("ix_addition_run_id_dataset_id"), "addition", ["run_id", "dataset_id"], unique=True
    )
    op.create_table(
        "arrival",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("path", sa.String(), nullable=False),
        sa.Column("stamp", sa.String(), nullable=False),
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["job.id"], name=op.f("fk_arrival_job_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_arrival")),
        sa.UniqueConstraint("path", name=op.f("uq_arrival_path")),
    )
    op.create_index(op.f("ix_arrival_job_id"), "arrival", ["job_id"], unique=False)
    for table in ("model", "map", "clustering"):
        op.add_column(table, sa.Column("glitches", sa.Integer(), nullable=True))
        op.add_column(table, sa.Column("seconds", sa.Double(), nullable=True))
    op.create_index(op.f("ix_source_end"), "source", ["end"], unique=False)
    op.add_column("cluster", sa.Column("glitches", sa.LargeBinary(), nullable=True))
    op.add_column("dataset", sa.Column("report", sa.JSON(), nullable=True))
    op.add_column("family", sa.Column("notes", sa.String(), server_default="", nullable=False))
    op.add_column("job", sa.Column("dataset_id", sa.Integer(), nullable=True))
    op.add_column("job", sa.Column("result", sa.JSON(), nullable=True))
    op.add_column("job", sa.Column("author", sa.String(), nullable=True))
    op.add_column(
        "job", sa.Column("quick", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    op.add_column(
        "label_event", sa.Column("revision", sa.Integer(), server_default="0", nullable=False)
    )
    op.add_column("label_event", sa.Column("before", sa.JSON(), nullable=True))
    op.add_column("label_event", sa.Column("after", sa.JSON(), nullable=True))
    op.create_index(op.f("ix_label_event_revision"), "label_event", ["revision"], unique=False)
    op.add_column("membership", sa.Column("neighbours", sa.LargeBinary(), nullable=True))
    op.add_column("run", sa.Column("parent_id", sa.Integer(), nullable=True))
    op.add_column("run", sa.Column("deleted", sa.Double(), nullable=True))
    op.add_column("trigger", sa.Column("no_scan", sa.String(), nullable=True))
    op.add_column(
        "trigger", sa.Column("injection", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
