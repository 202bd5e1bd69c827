"""Multiple-choice questions about crops, and what the answers add up to."""

import random
from collections import Counter, defaultdict

import numpy as np

CHOICES = 16  # the target's own group, and others of its room
LISTS = 25  # for each crop


def answers(crop, scores):
    """The name chosen from each of several lists of candidates."""
    dice = random.Random(" ".join([crop.group, *crop.others]))
    count = min(CHOICES - 1, len(crop.others))
    lists = ([*dice.sample(crop.others, count), crop.group] for _ in range(LISTS))
    return Counter(max(names, key=scores.get) for names in lists)


class Naming:
    def __init__(self, crops, scores):
        self.answers = defaultdict(Counter)  # by true group
        self.right = []  # for each crop, the share of its lists
        for crop, its_scores in zip(crops, scores, strict=True):
            chosen = answers(crop, its_scores)
            self.answers[crop.group] += chosen
            self.right.append(chosen[crop.group] / LISTS)

    @property
    def by_target(self):
        return float(np.mean(self.right))

    @property
    def by_category(self):
        return float(np.mean([self.share_right(group) for group in self.answers]))

    def share_right(self, group):
        return self.answers[group][group] / self.answers[group].total()

    def summary(self):
        error = 1.96 * np.std(self.right) / np.sqrt(len(self.right))
        return (
            f"{self.by_target:.1%} ± {error:.1%} of {len(self.right)} targets, "
            f"{self.by_category:.1%} over {len(self.answers)} categories"
        )

    def confusions(self, count):
        """The groups that cost the most wrong answers."""
        wrong = Counter({group: said.total() - said[group] for group, said in self.answers.items()})
        for group, _ in (+wrong).most_common(count):
            said = self.answers[group]
            mistakes = ", ".join([name for name, _ in said.most_common(3) if name != group][:2])
            yield f"{group:18} {self.share_right(group):4.0%} of {said.total() // LISTS:2}, as {mistakes}"
