"""From components and scores to a verdict."""

from dataclasses import dataclass

from neuromast_edge.kernels.arithmetic import clamp
from neuromast_edge.kernels.buffers import Int16s, Int32s

# Columns of a result. A task's own measures follow these, and the network's scores come last.
LABEL = 0
BEST = 1
CONFIDENCE = 2
MEASURES = 3

# Labels that are not classes. A front end leaves one of these three in the LABEL column.
ACCEPTED = 0
UNKNOWN = -1
INVALID = -2

# How scores name a class.
HIGHEST_SCORE = 0
NEAREST_TARGET = 1

CERTAIN = 1000


@dataclass(frozen=True)
class Decision:
    """How scores are read, and where each class lies in K-L space."""

    rule: int
    classes: int
    outputs: int
    slope_q12: int  # turns a gap in score into 1/256 halvings, or thousandths off target
    owners: Int16s  # HIGHEST_SCORE: the class of each output
    targets: Int16s  # NEAREST_TARGET: the ideal scores, a row a class
    min_confidence: int
    components: int  # those that the distance uses; with 0, nothing is too far
    centres: Int16s  # a row a class
    sharpness_q12: Int16s  # a row a class: sixteenths of a spread per unit of a component
    reach: Int32s  # a class's largest squared distance


def halved_q12(halvings_q8: int) -> int:
    """Return 2 to the power of minus `halvings_q8`, within 0.3%."""
    fraction = halvings_q8 & 255
    return (16384 - ((fraction * (11004 - 11 * fraction)) >> 8)) >> min(2 + (halvings_q8 >> 8), 15)


def choose_highest(decision: Decision, scores: Int16s, result: Int32s) -> None:
    """Take the class of the highest score, with its share of the softmax as confidence."""
    key = -8388608  # the score above, and below it what makes the first of equals win
    for i in range(decision.outputs):
        key = max(key, scores[i] * 256 + (255 - i))
    best = decision.owners[255 - (key & 255)]
    own = 0
    total = 0
    for i in range(decision.outputs):
        odds = halved_q12((((key >> 8) - scores[i]) * decision.slope_q12) >> 12)
        own += odds if decision.owners[i] == best else 0
        total += odds
    result[BEST] = best
    result[CONFIDENCE] = own * CERTAIN // total


def choose_nearest(decision: Decision, scores: Int16s, result: Int32s) -> None:
    """Take the class whose targets are nearest, with 1 minus the largest miss as confidence."""
    key = 16777216
    for candidate in range(decision.classes):
        miss = 0
        for i in range(decision.outputs):
            miss = max(miss, abs(scores[i] - decision.targets[candidate * decision.outputs + i]))
        key = min(key, (miss << 8) + candidate)
    result[BEST] = key & 255
    result[CONFIDENCE] = max(CERTAIN - (((key >> 8) * decision.slope_q12 + 2048) >> 12), 0)


def squared_distance(decision: Decision, components: Int16s, row: int) -> int:
    """Return how far the components lie from class `row`, in (1/16 of a spread) squared."""
    total = 0
    for i in range(decision.components):
        at = row * decision.components + i
        gap = ((components[i] - decision.centres[at]) * decision.sharpness_q12[at]) >> 12
        gap = clamp(gap, -2047, 2047)
        total += gap * gap
    return total


def decide(decision: Decision, components: Int16s, scores: Int16s, result: Int32s) -> None:
    """Fill in best and confidence, and the label unless the front end has refused the input."""
    if decision.rule == HIGHEST_SCORE:
        choose_highest(decision, scores, result)
    else:
        choose_nearest(decision, scores, result)
    best = result[BEST]
    label = best if result[CONFIDENCE] >= decision.min_confidence else UNKNOWN
    if decision.components > 0:
        distance = squared_distance(decision, components, best)
        label = label if distance <= decision.reach[best] else UNKNOWN
    result[LABEL] = label if result[LABEL] == ACCEPTED else result[LABEL]
