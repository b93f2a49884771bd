"""The models that --model and --block name, and the one formula that has all their terms."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from anova_report.design.formula import Formula, distinct, parse, resolve
from anova_report.errors import InputError
from anova_report.options import Options


def name_and_terms(text: str) -> tuple[str, str]:
    """A name ends at the first "=" outside brackets and backticks, unlike that of bs(x, df=4)."""
    named = re.fullmatch(r"((?:[^=()`]|\([^=()]*\))*)=(.*)", text, re.DOTALL)
    return (named[1].strip(), named[2]) if named else ("", text)


def parse_rivals(main: Formula, options: Options, reserved: Collection[str]) -> dict[str, Formula]:
    rivals = {}
    for name, text in options.model.items():
        if "~" in name or not name.strip():
            raise InputError('--model takes a name first, as in --model "Basic=y ~ x".')
        rival = parse(text, main.names, reserved)
        if rival.response != main.response:
            raise InputError(
                f'--model "{name}" is of {rival.response.text}, but models can only be compared '
                f"on one outcome, which is {main.response.text}."
            )
        rivals[name.strip()] = rival
    wanted = rivals or any(name_and_terms(text)[0] for text in options.block)
    if wanted and not all(f.intercept and not f.groupings for f in (main, *rivals.values())):
        raise InputError(
            "Models side by side each need a constant, and no Error() or term like (1 | g). "
            "Change the formula, or leave out --model and the names in --block."
        )
    return rivals


def united(main: Formula, rivals: Iterable[Formula]) -> Formula:
    terms = distinct(term for each in (main, *rivals) for term in each.terms)
    return replace(main, terms=tuple(sorted(terms, key=lambda term: len(term.parts))))


def without_columns(options: Options, columns: Collection[str], names: Collection[str]) -> Options:
    """For a model that lacks these columns, and would refuse an order for their levels."""
    return replace(
        options,
        levels={c: v for c, v in options.levels.items() if resolve(c, names) not in columns},
        reference={c: v for c, v in options.reference.items() if resolve(c, names) not in columns},
    )


def find_blocks(formula: Formula, texts: Sequence[str]) -> list[frozenset[int]]:
    """Terms that no block names form a last one."""
    blocks: list[frozenset[int]] = []
    entered = frozenset[int]()
    for text in texts:
        block = formula.find(name_and_terms(text)[1], "--block") - entered
        if not block:
            raise InputError(f'--block "{text}" adds no term to the blocks before it.')
        entered |= block
        for term in (formula.terms[i] for i in sorted(block)):
            for i, other in enumerate(formula.terms):
                if other.is_inside(term) and i not in entered:
                    raise InputError(
                        f'--block enters "{term.name}" before "{other.name}", which it contains. '
                        f'Put "{other.name}" in the same block or an earlier one.'
                    )
        blocks.append(block)
    rest = frozenset(range(len(formula.terms))) - entered
    return [*blocks, rest] if blocks and rest else blocks
