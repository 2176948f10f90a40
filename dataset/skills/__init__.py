"""Skills: the built-in ones, and all that a user's file needs to add one."""

from dataset.skills.faults import left_the_table, not_at_rest, not_carried
from dataset.skills.moves import Move, back_off, carry, grasp, graspable, let_go, shove
from dataset.skills.skill import Cue, Outcome, Skill
from dataset.tasks.layout import AWAY, LEFT, UP

__all__ = [
    "AWAY",
    "LEFT",
    "UP",
    "Cue",
    "Move",
    "Outcome",
    "Skill",
    "back_off",
    "carry",
    "grasp",
    "graspable",
    "left_the_table",
    "let_go",
    "not_at_rest",
    "not_carried",
    "shove",
]
