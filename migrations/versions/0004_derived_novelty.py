"""Drop the stored novelty, which now follows from the latents and a clustering's neighbours."""

from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.drop_column("embedding", "novelty")
