"""The findings: the weightiest in full, the other clear ones in a table, and then the rest."""

from collections.abc import Iterator, Sequence

from anova_report.analyse.conclusion.topics import Topic
from anova_report.explain.document import Block, Paragraph
from anova_report.explain.sections.findings import told
from anova_report.explain.sections.findings.interest import interest
from anova_report.explain.sections.findings.predicates import clear_pair, predicate
from anova_report.explain.sections.findings.table import also_clear
from anova_report.explain.story import Story
from anova_report.explain.wording import links
from anova_report.explain.wording.words import joined

_ALL_IN_FULL_UP_TO = 3
_SIZED_DOUBTS = 2


def blocks(story: Story, in_full: int, in_table: int) -> Iterator[Block]:
    """At most `in_full` topics get a paragraph, and `in_table` a line of the table."""
    if not story.results.overall.df_residual:
        return
    topics = story.results.conclusion.topics
    clear = [each for each in topics if each.verdict == "clear"]
    stories = [
        each
        for each in topics
        if each in clear[:1]
        or (each.verdict not in ("control", "undone") and interest(story, each))
    ]
    stories.sort(key=lambda each: (each not in clear[:1], -interest(story, each)))
    full = stories[:in_full]
    rest = [each for each in clear if each not in full]
    if len(rest) == 1 or (len(clear) <= _ALL_IN_FULL_UP_TO and len(full + rest) <= in_full):
        full, rest = full + rest, []
    terms = [each.terms for each in full]
    ahead = topics[: topics.index(rest[0])] if rest else topics
    first = [each for each in ahead if each in full and each in clear]
    yield from (told.paragraph(story, each, terms) for each in first)
    if rest:
        yield also_clear(story, rest, in_table)
    later = [each for each in topics if each in full and each not in first]
    later.sort(key=lambda each: each not in clear)
    yield from (told.paragraph(story, each, terms) for each in later)
    doubtful = [t for t in topics if t.verdict in ("unclear", "chance") and t not in full]
    # The answer and a caveat tell of one that only unusual rows keep from being clear.
    doubtful = [t for t in doubtful if t.kind != "predictor" or t.terms[0] not in story.swayed]
    yield from _not_clear(story, doubtful)
    yield _together(story, full)


def _not_clear(story: Story, topics: Sequence[Topic]) -> Iterator[Paragraph]:
    say = story.say.findings
    chance = [each for each in topics if each.verdict == "chance"]
    crossed = [each for each in topics if each.dependence and each not in chance]
    plain = [each for each in topics if each not in chance + crossed]
    sized = [
        each
        for each in plain
        if len(plain) <= _SIZED_DOUBTS or clear_pair(story, each) or told.is_planned(story, each)
    ]
    sentences = [told.both_ends(story, each) for each in sized]
    if labels := [
        name for each in plain if each not in sized for name in story.naming.topic_names(each)
    ]:
        sentences.append(say.none_clear(labels=labels))
    shifts = (story.notable_shifts.get(each.terms[0]) for each in plain if each.kind != "label")
    faded = [each for each in shifts if each and each.verdict == "faded"]
    if faded:
        by = list(dict.fromkeys(term for each in faded for term in each.by))
        sentences.append(say.also_faded(terms=[each.term for each in faded], by=by))
    if crossed:
        sentences.append(
            say.no_clear_dependence(pairs=list(map(story.naming.topic_names, crossed)))
        )
    if chance:
        tries = story.results.conclusion.tries
        interactions = tries.interactions * any(t.kind in ("dependence", "within") for t in chance)
        sentences.append(
            say.could_be_chance(
                links=[predicate(story, each) for each in chance],
                tries=tries.predictors + interactions,
                interactions=bool(interactions),
            )
        )
    if undone := [t.terms[0] for t in story.results.conclusion.topics if t.verdict == "undone"]:
        sentences.append(say.undone(terms=undone))
    if sentences:
        yield Paragraph(joined(*sentences), say.not_clear_lead(), "finding")


def _together(story: Story, full: Sequence[Topic]) -> Paragraph:
    say, results = story.say.findings, story.results
    conclusion, overall = results.conclusion, results.overall
    names = list(dict.fromkeys(n for each in results.findings for n in each.variables))
    names = [name for name in names if name not in story.constants] or names
    labelled = any(each.sure for each in results.labels)
    controls = [each.terms for each in conclusion.topics if each.verdict == "control"]
    sentences = [
        say.together(
            names=names,
            by_chance=overall.p_value is not None and not (conclusion.model_is_clear or controls),
            corrected=max(0.0, overall.adjusted_r_squared or 0) if conclusion.flattered else None,
            misfitted=bool(results.missed_interactions or results.missed_curves or labelled),
        )
    ]
    if controls:
        share = story.summed_share(controls)
        sentences.append(say.controls_share(terms=[term for (term,) in controls], share=share))
    if thin := [t.terms[0] for t in conclusion.topics if t.thin and t.verdict == "clear"]:
        sentences.append(say.thin(terms=thin))
    if conclusion.model_is_clear and not results.missed_interactions:
        sentences += _overlaps(story, full)
    return Paragraph(joined(*sentences), say.together_lead(count=len(names)), "finding")


def _overlaps(story: Story, full: Sequence[Topic]) -> list[str]:
    """Who overlaps with whom, where a finding has not already said."""
    say, results = story.say.findings, story.results
    shifted = (story.notable_shifts.get(term) for each in full for term in each.terms)
    topics = (t for t in results.conclusion.topics if t.verdict == "clear" and t.kind != "label")
    clear = {term for each in topics for term in each.terms}
    said = [{s.term, s.through} for s in shifted if s and s.verdict != "steady"]
    stronger_alone = {term for term, each in story.shifts.items() if each.verdict == "shrunk"}
    pairs = [
        pair
        for pair in results.conclusion.links
        if pair.notable
        and clear.issuperset(pair.terms)
        and not (pair.verdict == "suppression" and stronger_alone.intersection(pair.terms))
        and not any(all(each.intersection(side) for side in pair.sides) for each in said)
    ]
    if results.overlap.verdict == "balanced":
        return [say.no_overlap()]
    return [say.overlap(p, links.link(story, p.terms, p.association)) for p in pairs[:1]]
