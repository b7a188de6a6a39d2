"""Let counts and lookups over a range of times read the index alone."""

from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.drop_index("ix_trigger_time", "trigger")
    columns = ["time", "listed", "glitch_id", "ifo"]
    op.create_index("ix_trigger_time_listed_glitch_id_ifo", "trigger", columns)
