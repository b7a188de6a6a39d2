"""The catalog's tables. GPS times, and Unix times such as `created`, are float64 seconds."""

from importlib.metadata import version
from typing import Any, ClassVar, Literal
from uuid import uuid4

from sqlalchemy import JSON, Double, ForeignKey, Index, MetaData, String, false
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from glitchscope.catalog.clock import Now

JobState = Literal["queued", "running", "succeeded", "failed", "cancelled"]
TaskState = Literal["waiting", JobState]
Json = dict[str, Any]


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        float: Double,
        Json: JSON,
        list[Json]: JSON,
        list[int]: JSON,
        JobState: String,
        TaskState: String,
    }


class Row(Base):
    __abstract__ = True
    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)


class Product(Row):
    """Something that the pipeline made, with what is needed to make it again."""

    __abstract__ = True
    parameters: Mapped[Json]
    code_version: Mapped[str] = mapped_column(default=lambda: version("glitchscope"))
    created: Mapped[float] = mapped_column(default=Now())


class Learnt(Product):
    """A step of learning. How long it took is the basis for estimating the next."""

    __abstract__ = True
    glitches: Mapped[int | None]
    seconds: Mapped[float | None]


class State(Row):
    """The one row that says which run is current. Whatever analysts can see moves `revision`."""

    __tablename__ = "state"
    run_id: Mapped[int | None] = mapped_column(ForeignKey("run.id"))
    revision: Mapped[int]


class Dataset(Product):
    """The triggers and scans that one set of files gives under one set of parameters."""

    __tablename__ = "dataset"
    fingerprint: Mapped[str] = mapped_column(unique=True)
    kind: Mapped[str]  # "strain", "images" or, if no glitch has a scan, "triggers"
    simulated: Mapped[bool]
    f_min: Mapped[float]
    f_max: Mapped[float]  # the top of the scans' frequency axis
    f_common: Mapped[float]  # the top of the band that every sample rate in it reaches
    skipped: Mapped[list[Json]]  # {"path", "reason"}
    report: Mapped[Json | None]  # what else the import has to say of what it took and left
    size: Mapped[int | None]  # how many glitches it brings to a run, once all are in


class Source(Row):
    """One channel of one strain file."""

    __tablename__ = "source"
    dataset_id: Mapped[int] = mapped_column(ForeignKey("dataset.id"), index=True)
    path: Mapped[str]
    format: Mapped[str]
    channel: Mapped[str]
    ifo: Mapped[str]
    rate: Mapped[int]
    start: Mapped[float]
    end: Mapped[float] = mapped_column(index=True)


class Shard(Row):
    """A unit of work and of storage: a stretch of strain, or a batch of imported images."""

    __tablename__ = "shard"
    dataset_id: Mapped[int] = mapped_column(ForeignKey("dataset.id"), index=True)
    plan: Mapped[Json] = mapped_column(deferred=True)
    ifo: Mapped[str | None]
    start: Mapped[float | None]
    end: Mapped[float | None]
    f_max: Mapped[float]  # its scans are blank above this
    path: Mapped[str | None]  # relative to the home folder, and empty until the shard is done
    format: Mapped[int | None]


class Segment(Row):
    """Time that was analysed or, if it has a `reason`, that was not."""

    __tablename__ = "segment"
    dataset_id: Mapped[int] = mapped_column(ForeignKey("dataset.id"), index=True)
    ifo: Mapped[str]
    start: Mapped[float] = mapped_column(index=True)
    end: Mapped[float]
    reason: Mapped[str | None]


class Glitch(Row):
    """An event in a detector. It keeps its id and label in every dataset that finds it."""

    __tablename__ = "glitch"
    __table_args__ = (Index(None, "ifo", "time"),)
    ifo: Mapped[str | None]
    time: Mapped[float | None]
    source_id: Mapped[str | None] = mapped_column(index=True)
    family_id: Mapped[int | None] = mapped_column(ForeignKey("family.id"), index=True)


class Witness(Base):
    """The auxiliary channel with which hveto vetoed a glitch."""

    __tablename__ = "witness"
    glitch_id: Mapped[int] = mapped_column(ForeignKey("glitch.id"), primary_key=True)
    channel: Mapped[str]


class Trigger(Row):
    """A glitch as one dataset measured and drew it."""

    __tablename__ = "trigger"
    __table_args__ = (
        Index(None, "dataset_id", "shard_id", "slot", unique=True),
        Index(None, "time", "listed", "glitch_id", "ifo"),  # all that counting and lookups read
    )
    dataset_id: Mapped[int] = mapped_column(ForeignKey("dataset.id"))
    shard_id: Mapped[int] = mapped_column(ForeignKey("shard.id"))
    slot: Mapped[int]
    glitch_id: Mapped[int | None] = mapped_column(ForeignKey("glitch.id"), index=True)
    listed: Mapped[bool] = mapped_column(default=False)  # it stands for its glitch in lookups
    ifo: Mapped[str | None]
    time: Mapped[float | None]
    start: Mapped[float | None]
    end: Mapped[float | None]
    frequency: Mapped[float | None]
    q: Mapped[float | None]
    snr: Mapped[float | None]
    scan_q: Mapped[float | None]
    source_id: Mapped[str | None]
    reference_label: Mapped[str | None]
    no_scan: Mapped[str | None]  # why there is none; if empty, `slot` indexes the shard's arrays
    injection: Mapped[bool] = mapped_column(server_default=false())  # during a hardware injection


# Every array over a dataset's glitches, in memory or on disk, is in this order.
DATASET_ORDER = (Trigger.shard_id, Trigger.slot)


class Model(Learnt):
    """A trained VAE. The folder at `path` holds its weights and some reconstructions."""

    __tablename__ = "model"
    dataset_id: Mapped[int] = mapped_column(ForeignKey("dataset.id"))
    path: Mapped[str]
    losses: Mapped[list[Json]]  # {"epoch", "train", "test"}
    examples: Mapped[list[int]]  # the glitches whose reconstructions were kept


class Embedding(Base):
    __tablename__ = "embedding"
    model_id: Mapped[int] = mapped_column(ForeignKey("model.id"), primary_key=True)
    trigger_id: Mapped[int] = mapped_column(ForeignKey("trigger.id"), primary_key=True)
    latent: Mapped[bytes]  # little-endian float32


class Map(Learnt):
    __tablename__ = "map"
    model_id: Mapped[int] = mapped_column(ForeignKey("model.id"))


class Position(Base):
    __tablename__ = "position"
    map_id: Mapped[int] = mapped_column(ForeignKey("map.id"), primary_key=True)
    trigger_id: Mapped[int] = mapped_column(ForeignKey("trigger.id"), primary_key=True)
    x: Mapped[float]
    y: Mapped[float]
    z: Mapped[float]


class Clustering(Learnt):
    """A tree over small groups of glitches, its leaves. The file at `path` holds the tree."""

    __tablename__ = "clustering"
    map_id: Mapped[int] = mapped_column(ForeignKey("map.id"))
    path: Mapped[str]
    automatic_cut: Mapped[int]  # as a number of clusters
    sweep: Mapped[list[Json]]


class Membership(Base):
    """The leaf that a trigger is in. An outlier has none."""

    __tablename__ = "membership"
    clustering_id: Mapped[int] = mapped_column(ForeignKey("clustering.id"), primary_key=True)
    trigger_id: Mapped[int] = mapped_column(ForeignKey("trigger.id"), primary_key=True)
    leaf: Mapped[int | None]
    # If it was placed after the clustering was made: its neighbours among the clustered glitches,
    # as little-endian int32.
    neighbours: Mapped[bytes | None]


class Cluster(Row):
    """A set of leaves. The active clusters of a clustering are its current cut.

    One made by clustering a selection again has `glitches`, which it takes from their leaves.
    """

    __tablename__ = "cluster"
    clustering_id: Mapped[int] = mapped_column(ForeignKey("clustering.id"), index=True)
    leaves: Mapped[list[int]]
    glitches: Mapped[bytes | None]  # ids, as little-endian uint32
    active: Mapped[bool]
    colour: Mapped[int]


class Run(Row):
    """A dataset and what was learnt from it. If nothing was, `note` says why."""

    __tablename__ = "run"
    token: Mapped[str] = mapped_column(default=lambda: uuid4().hex)  # unique across catalogs
    parameters: Mapped[Json]
    dataset_id: Mapped[int] = mapped_column(ForeignKey("dataset.id"))
    model_id: Mapped[int | None] = mapped_column(ForeignKey("model.id"))
    map_id: Mapped[int | None] = mapped_column(ForeignKey("map.id"))
    clustering_id: Mapped[int | None] = mapped_column(ForeignKey("clustering.id"))
    note: Mapped[str | None]
    completed: Mapped[float | None]
    parent_id: Mapped[int | None]  # the run that was current when this one began
    deleted: Mapped[float | None]  # the row stays, so that its id never means another run

    dataset: Mapped[Dataset] = relationship()
    model: Mapped[Model | None] = relationship()
    clustering: Mapped[Clustering | None] = relationship()


class Addition(Row):
    """A dataset that was added to a run. Its glitches follow those that the run had before."""

    __tablename__ = "addition"
    __table_args__ = (Index(None, "run_id", "dataset_id", unique=True),)
    run_id: Mapped[int] = mapped_column(ForeignKey("run.id"))
    dataset_id: Mapped[int] = mapped_column(ForeignKey("dataset.id"))


class Arrival(Row):
    """A file in a watched folder, as it was when a job was given it."""

    __tablename__ = "arrival"
    path: Mapped[str] = mapped_column(unique=True)
    stamp: Mapped[str]  # its size and time of change
    job_id: Mapped[int] = mapped_column(ForeignKey("job.id"), index=True)


class Family(Row):
    __tablename__ = "family"
    name: Mapped[str] = mapped_column(unique=True)
    colour: Mapped[int]  # a place in the page's palette
    notes: Mapped[str] = mapped_column(server_default="")


class LabelEvent(Row):
    """One change by an analyst, or the undoing of one. Events are only ever added.

    `before` and `after` hold what it changed besides labels: a family, or a cut.
    """

    __tablename__ = "label_event"
    author: Mapped[str | None]
    created: Mapped[float] = mapped_column(default=Now())
    description: Mapped[str]
    undoes: Mapped[int | None] = mapped_column(ForeignKey("label_event.id"), unique=True)
    revision: Mapped[int] = mapped_column(server_default="0", index=True)  # of the state it made
    before: Mapped[Json | None]
    after: Mapped[Json | None]


class Rejection(Base):
    """An analyst's word that a glitch is not of a family. It holds until its event is undone."""

    __tablename__ = "rejection"
    event_id: Mapped[int] = mapped_column(ForeignKey("label_event.id"), primary_key=True)
    glitch_id: Mapped[int] = mapped_column(ForeignKey("glitch.id"), primary_key=True, index=True)
    family_id: Mapped[int] = mapped_column(ForeignKey("family.id"))


class LabelChange(Base):
    __tablename__ = "label_change"
    event_id: Mapped[int] = mapped_column(ForeignKey("label_event.id"), primary_key=True)
    glitch_id: Mapped[int] = mapped_column(ForeignKey("glitch.id"), primary_key=True, index=True)
    before: Mapped[int | None] = mapped_column(ForeignKey("family.id"))
    after: Mapped[int | None] = mapped_column(ForeignKey("family.id"))


class Job(Row):
    """What a user asked for. Workers take it one task at a time."""

    __tablename__ = "job"
    kind: Mapped[str]
    parameters: Mapped[Json]
    key: Mapped[str | None] = mapped_column(index=True)  # equal for the same request again
    state: Mapped[JobState] = mapped_column(default="queued")
    error: Mapped[str | None]
    losses: Mapped[list[Json]] = mapped_column(default=list)
    run_id: Mapped[int | None] = mapped_column(ForeignKey("run.id"))
    dataset_id: Mapped[int | None]  # what an update adds
    result: Mapped[Json | None]
    author: Mapped[str | None]
    quick: Mapped[bool] = mapped_column(server_default=false())  # it waits behind no long job
    created: Mapped[float] = mapped_column(default=Now())
    finished: Mapped[float | None]

    tasks: Mapped[list["Task"]] = relationship(order_by="(Task.step, Task.id)")


class Task(Row):
    """A stage of a job, or a share of one. It waits until all tasks of lower `step` succeed."""

    __tablename__ = "task"
    job_id: Mapped[int] = mapped_column(ForeignKey("job.id"), index=True)
    stage: Mapped[str]
    step: Mapped[int]
    shards: Mapped[list[int]] = mapped_column(default=list)
    state: Mapped[TaskState] = mapped_column(default="waiting", index=True)
    attempt: Mapped[int] = mapped_column(default=0)
    lapses: Mapped[int] = mapped_column(default=0)  # attempts that died or lost their lease
    lease: Mapped[float | None]
    published: Mapped[float | None]
    checkpoint: Mapped[str | None]
    done: Mapped[int] = mapped_column(default=0)
    total: Mapped[int] = mapped_column(default=1)
