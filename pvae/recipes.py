"""Training recipes: the published settings, and the default that departs from them."""

from math import ceil
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

Size = Annotated[int, Field(ge=1, le=2048)]
ModelName = Literal["pvae", "prae"]
VisionName = Literal["objects", "separated", "regular"]
RecipeName = Literal["fast", "paper"]
Stage = Literal[
    "finding",
    "spotting",
    "recognising",
    "listening",
    "relistening",
    "splitting",
    "moving",
    "speaking",
]
USUAL_STEPS = 3800  # in the training folds of the open table's default corpus


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Schedule(Frozen):
    """Adam's course. `one_cycle` warms up, anneals to nothing and clips gradients at 1."""

    steps: int = Field(ge=1)
    batch: int = Field(ge=2)
    learning_rate: float = Field(gt=0)
    one_cycle: bool


class VisionRecipe(Frozen):
    halvings: tuple[Size, ...] = Field(min_length=1, max_length=4)  # each stride-2 layer's channels
    shared: bool  # one network for red, green and blue
    subtract_background: bool
    first_frame_share: float = Field(ge=0, lt=1)  # of the frames drawn, beyond their natural share
    schedule: Schedule

    @property
    def image_size(self) -> tuple[int, int]:
        return 15 << len(self.halvings), 20 << len(self.halvings)


class Recipe(Frozen):
    vision: VisionRecipe
    schedule: Schedule
    hidden: Size
    stride: Size  # frames to a step of the action autoencoder
    as_published: bool  # the architecture: that of pvae.published, or else of pvae.planning
    video_share: float = Field(ge=0, le=1)  # of episodes decoded with their recorded video
    crossed: bool  # each decoder also learns from the other encoder's latent
    action_weight: float
    kl_weight: float
    binding_scale: float
    feature_noise: float
    motion_gain: float  # on how far features have moved from the first frame's
    # The frames over which features are scaled to vary alike in every direction.
    whitening: Literal["none", "all frames", "first frames"] = "none"
    alternatives: tuple["Recipe", ...] = Field(default=(), max_length=8)  # see pvae.choosing

    def with_steps(self, steps: int, vision_steps: int | None = None) -> "Recipe":
        """The recipe with a longer or shorter training."""
        fields = self.model_dump()
        fields["schedule"]["steps"] = steps
        fields["vision"]["schedule"]["steps"] = vision_steps or self.vision.schedule.steps
        return Recipe.model_validate(fields)


class ObjectRecipe(Frozen):
    """The stages of `--vision objects`, with their schedules for a corpus of the usual size."""

    stages: dict[Stage, Schedule] = Field(min_length=len(get_args(Stage)))
    rewordings: int = Field(ge=4, le=1_000_000)  # sentences that are made from the corpus's own

    def schedule(self, stage: Stage, steps_shown: int) -> Schedule:
        """A stage's length grows with the root of the corpus's size, within limits."""
        # Shapes are learnt late, however few, and a small corpus has as many words as a large one.
        least = {"recognising": 1, "listening": 0.6, "relistening": 0.6}.get(stage, 0.25)
        usual, share = self.stages[stage], min(max((steps_shown / USUAL_STEPS) ** 0.5, least), 2)
        return usual.model_copy(update={"steps": ceil(share * usual.steps)})

    def shortened(self, share: float) -> "ObjectRecipe":
        """The recipe with a share of each stage's length."""
        stages = {
            name: own.model_copy(update={"steps": ceil(share * own.steps)})
            for name, own in self.stages.items()
        }
        return ObjectRecipe(stages=stages, rewordings=max(ceil(share * self.rewordings), 4))


PAPER = Recipe(
    vision=VisionRecipe(
        halvings=(8, 16, 32),
        shared=False,
        subtract_background=False,
        first_frame_share=0,
        schedule=Schedule(steps=5000, batch=200, learning_rate=1e-3, one_cycle=False),
    ),
    schedule=Schedule(steps=15_000, batch=100, learning_rate=1e-4, one_cycle=False),
    stride=1,
    as_published=True,
    video_share=1,
    crossed=False,
    action_weight=1,
    kl_weight=1,
    binding_scale=1,
    feature_noise=0,
    motion_gain=1,
    hidden=100,
)

FAST = Recipe(
    vision=VisionRecipe(
        halvings=(16,),
        shared=True,
        subtract_background=True,
        first_frame_share=0.4,
        schedule=Schedule(steps=800, batch=16, learning_rate=3e-3, one_cycle=True),
    ),
    schedule=Schedule(steps=3000, batch=48, learning_rate=5e-3, one_cycle=True),
    stride=5,
    as_published=False,
    video_share=0.1,
    crossed=True,
    action_weight=30,
    kl_weight=0.02,
    binding_scale=0.1,
    feature_noise=0.1,
    motion_gain=0.2,
    hidden=64,
)

# Features that come with a corpus need no CAE, and there is no world to act in. So the time goes to
# fitting the joints closely, with the recorded video and without. What tells two objects apart may
# be a faint direction in the features, which whitening brings out; but it may bring out noise.
_PLAIN = FAST.with_steps(4500).model_copy(update={"video_share": 0.6, "motion_gain": 1.0})
FAST_ON_FEATURES = _PLAIN.model_copy(
    update={
        "feature_noise": 0.01,
        "action_weight": 100.0,
        "alternatives": (
            _PLAIN.model_copy(update={"whitening": "all frames"}),
            _PLAIN.model_copy(update={"whitening": "first frames", "motion_gain": 0.05}),
        ),
    }
)


OBJECTS = ObjectRecipe(
    stages={
        "finding": Schedule(steps=1500, batch=24, learning_rate=1e-2, one_cycle=True),
        "spotting": Schedule(steps=2400, batch=32, learning_rate=6e-3, one_cycle=True),
        "recognising": Schedule(steps=1500, batch=48, learning_rate=6e-3, one_cycle=True),
        "listening": Schedule(steps=900, batch=48, learning_rate=1e-2, one_cycle=True),
        "relistening": Schedule(steps=1600, batch=48, learning_rate=6e-3, one_cycle=True),
        "splitting": Schedule(steps=1500, batch=32, learning_rate=1.5e-2, one_cycle=True),
        "moving": Schedule(steps=4000, batch=48, learning_rate=6e-3, one_cycle=True),
        "speaking": Schedule(steps=1500, batch=40, learning_rate=1e-2, one_cycle=True),
    },
    rewordings=60_000,
)


def named_recipes(vision: VisionName | None) -> dict[str, Recipe | ObjectRecipe]:
    if vision == "objects":
        return {"fast": OBJECTS}
    return {"fast": FAST if vision else FAST_ON_FEATURES, "paper": PAPER}
