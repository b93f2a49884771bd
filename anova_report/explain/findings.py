"""Page 1: what goes with the outcome, how strongly, and how sure we are."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from anova_report.analyse.effects import Effect, Finding, Interaction
from anova_report.explain import focus, numbers
from anova_report.explain.caveats import caveats
from anova_report.explain.charts import ShareRow, Shares
from anova_report.explain.document import Block, Figure, Paragraph, Section
from anova_report.explain.overlap import Case, case_of, unsteady
from anova_report.explain.story import Story, joined, sentence
from anova_report.explain.words import capital, listing, plural

_FINDINGS = 3
_SHARE_ROWS = 8
_DESCRIBED_UNCLEAR = 2


def section(story: Story, alerts: Sequence[str]) -> Section:
    warnings = [Paragraph(text, role="alert") for text in alerts] + caveats(story)
    notes = [Paragraph(text, role="note") for text in story.options.note]
    blocks: list[Block]
    if story.results.focus:
        blocks = [*focus.paragraphs(story), _overall(story), *warnings, *notes]
        blocks += [focus.figure(story), focus.table(story)]
    else:
        room = _FINDINGS - (len(warnings) + len(notes) + bool(story.options.compare) > 2)
        blocks = [_overall(story), *_findings(story, room), *_order(story), *warnings, *notes]
        blocks += share_figure(story)
    if not story.is_exact:
        blocks.append(Paragraph(joined(_how_to_read(), story.errors), role="small"))
    question = f"What goes with {story.compared}, how strongly, and how sure are we?"
    return Section("findings", "Findings", question, tuple(blocks))


def _how_to_read() -> str:
    return (
        "A finding is “clear” when chance alone would give one as strong less than 5% of the "
        "time. An interval shows the values that fit the data. What goes with an outcome need "
        "not bring it about."
    )


def _overall(story: Story) -> Paragraph:
    overall = story.results.overall
    names = list(dict.fromkeys(v for f in story.results.findings for v in f.variables))
    who = listing([story.variable(name) for name in names])
    if len(names) > 4:
        who = f"the {len(names)} predictors"
    verb = "together account" if len(names) > 1 else "accounts"
    share = numbers.percent(overall.r_squared)
    text = sentence(f"{who} {verb} for {share} of the {story.variation}")
    if explains_nothing(story):
        text += " That is no more than chance could give with this many rows."
    elif (
        overall.adjusted_r_squared is not None
        and overall.r_squared - overall.adjusted_r_squared > 0.05
    ):
        adjusted = numbers.percent(max(0.0, overall.adjusted_r_squared))
        text += f" With few rows for a model this size, {adjusted} is a fairer figure."
    return Paragraph(text, "Overall.", "finding")


def explains_nothing(story: Story) -> bool:
    p_value = story.results.overall.p_value
    clear = any(finding.test.clear for finding in story.results.findings)
    return p_value is not None and p_value >= 0.05 and not clear


def _findings(story: Story, room: int) -> Iterator[Paragraph]:
    """The clear findings with the largest shares, then the other clear ones, then the rest."""
    if not story.results.overall.df_residual:
        return
    ranked = sorted(story.results.findings, key=lambda f: -story.shares[f.term].shapley)
    told = [f for f in ranked if f.test.df and not overridden(story, f)]
    clear = [f for f in told if f.test.clear or (story.is_exact and f.test.sum_sq)]
    room += len(clear) == room + 1
    for finding in clear[:room]:
        yield Paragraph(describe(story, finding), _lead(story, finding), "finding")
    if others := [finding.term for finding in clear[room:]]:
        text = f"{story.subjects(others, 5)} also go with {story.compared}, with smaller shares"
        yield Paragraph(sentence(text), "Also clear.", "finding")
    if unclear := [f for f in told if f.test.p_value is not None and not f.test.clear]:
        yield Paragraph(_unclear(story, unclear), "Not clear from these data.", "finding")


def overridden(story: Story, finding: Finding) -> list[str]:
    """The clear interactions that make one figure for this subject misleading."""
    tests = {name: story.findings[name].test for name in finding.inside_of}
    return [name for name, test in tests.items() if test.clear or (story.is_exact and test.sum_sq)]


def _lead(story: Story, finding: Finding) -> str:
    return capital(listing([story.variable(name) for name in finding.variables])) + "."


def describe(story: Story, finding: Finding) -> str:
    holding = story.holding(finding.adjusted_for)
    effects = [effect for effect in finding.effects if effect.value.estimate is not None]
    if len(finding.variables) > 1:
        (interaction,) = (each for each in story.results.interactions if each.term == finding.term)
        return describe_interaction(story, interaction)
    if not effects:
        text = f"{story.compared} differs with {story.variable(finding.variables[0])}"
        return sentence(holding, text)
    if effects[0].change.shape == "levels":
        return _groups(story, finding, effects[0])
    if len(effects) == 1:
        return sentence(holding, story.claim(effects[0]))
    second = effects[1]
    then = f"{story.move(second.change)} with {story.shift(second.value)}"
    then += story.interval(second.value, named=False)
    return sentence(holding, story.claim(effects[0]), f"and {then}")


def _groups(story: Story, finding: Finding, effect: Effect) -> str:
    name, holding = effect.change.variable, story.holding(finding.adjusted_for)
    (means,) = (each for each in story.results.means if each.variable == name)
    rows = {mean.level: mean.raw.rows or 0 for mean in means.means}
    end, start = rows[str(effect.change.end)], rows[str(effect.change.start)]
    sizes = f"{numbers.count(end)} and {story.words.rows(start)}"
    if len(rows) == 2:
        return joined(sentence(holding, story.claim(effect)), f"The groups have {sizes}.")
    widest = (
        f"That is the widest gap among {numbers.count(len(rows))} groups; these two have {sizes}."
    )
    return joined(sentence(holding, story.claim(effect)), widest)


def describe_interaction(story: Story, interaction: Interaction) -> str:
    """The settings at which the effect is least and greatest."""
    label = story.variable(interaction.variable)
    moderators = listing([story.variable(name) for name in interaction.moderators])
    known = [effect for effect in interaction.effects if effect.value.estimate is not None]
    by_change = [
        [e for e in known if e.change == c] for c in dict.fromkeys(e.change for e in known)
    ]
    ends = [
        sorted(each, key=lambda e: abs(e.value.estimate or 0)) for each in by_change if each[1:]
    ]
    if not ends:
        return sentence(
            f"{story.compared} differs between combinations of {label} and {moderators}"
        )
    widest = max(ends, key=_spread)
    first = widest[-1]
    second = max(
        widest[:-1], key=lambda e: abs((e.value.estimate or 0) - (first.value.estimate or 0))
    )
    scale = story.scale(*(effect.value for effect in interaction.effects))
    own_term = any(f.variables == (interaction.variable,) for f in story.results.findings)
    opening = (
        f"How {label} goes with {story.compared} depends on {moderators}, so no one figure will do."
    )
    if not own_term:
        opening = f"The model gives {label} its own figure for each value of {moderators}."
    other = f"{story.shift(second.value, scale)}{story.interval(second.value, scale, False)}"
    return joined(
        opening,
        capital(
            f"{story.where(dict(first.at))}, {story.claim(replace(first, at={}), scale)}; "
            f"{story.where(dict(second.at))}, {other}."
        ),
    )


def _spread(effects: Sequence[Effect]) -> float:
    values = [effect.value.estimate or 0 for effect in effects]
    return max(values) - min(values)


def _unclear(story: Story, unclear: Sequence[Finding]) -> str:
    plain = [f for f in unclear if len(f.variables) == 1]
    crossed = [f for f in unclear if len(f.variables) > 1]
    sentences = []
    if plain:
        names = [story.variable(finding.variables[0]) for finding in plain]
        question = f"whether {listing(names, 5, 'or')} goes with {story.compared}"
        holding = story.holding(
            plain[0].adjusted_for if len(plain) == 1 else list(story.findings) * 2
        )
        sentences.append(sentence(question, holding if plain[0].adjusted_for else ""))
        effects = plain[0].effects
        if len(plain) <= _DESCRIBED_UNCLEAR and len(effects) == 1 and plain[0].test.df == 1:
            if effects[0].value.estimate is not None:
                sentences.append(f"The best estimate is that {story.claim(effects[0])}.")
    if len(crossed) == 1 and len(crossed[0].variables) == 2:
        a, b = map(story.variable, crossed[0].variables)
        sentences.append(f"Whether the picture for {a} changes with {b}.")
    elif crossed:
        names = [story.subject(finding.term) for finding in crossed]
        sentences.append(f"The {plural(len(names), 'interaction')} {listing(names, 3)}.")
    return joined(*sentences)


def _order(story: Story) -> Iterator[Paragraph]:
    case = case_of(story)
    if case in (Case.SINGLE, Case.NOTHING) or explains_nothing(story):
        return
    overlap, overall = story.results.overlap, story.results.overall
    alone, together = (
        numbers.percent(story.fraction(s)) for s in (overlap.sum_first, overall.ss_model)
    )
    apart = f"Taken one at a time, the predictors’ shares add up to {alone}"
    text = {
        Case.BALANCED: "The predictors do not overlap, so each has one share, whatever the order.",
        Case.ADDS_UP: f"{apart}, close to the {together} that they explain together.",
        Case.CANCELS: f"{apart}, close to {together}, but only because their overlaps cancel out.",
        Case.OVERLAP: f"{apart}, not {together}: they overlap, so some is counted more than once.",
        Case.SUPPRESSION: f"{apart}, less than the {together} that they explain together, "
        "because they partly mask each other.",
    }[case]
    if names := unsteady(story):
        verb = plural(len(names), "stands", "stand")
        text += (
            f" Whether {story.subjects(names, 3)} {verb} out depends on what else is allowed for."
        )
    yield Paragraph(text, "Overlap.", "finding")


def share_figure(story: Story) -> list[Figure]:
    if case_of(story) is Case.NOTHING:
        return []
    ranked = sorted(story.shares.values(), key=lambda share: -share.shapley)
    rows = tuple(
        ShareRow(
            capital(story.subject(share.term)),
            story.colour(share.term),
            *(100 * story.fraction(s) for s in (share.first, share.last, share.shapley)),
            numbers.percent(story.fraction(share.shapley)),
        )
        for share in ranked[:_SHARE_ROWS]
    )
    top = f"{story.subject(ranked[0].term)} has the largest share, {rows[0].average_text}"
    if len(rows) == 1:
        caption = sentence(f"{story.subject(ranked[0].term)} accounts for {rows[0].average_text}")
    else:
        tied = rows[0].average_text == rows[1].average_text
        caption = joined(
            "" if tied else sentence(f"{top} on average"),
            "“First in” is a predictor’s share before the others are allowed for, "
            "and “last in” its share after.",
            f"The largest {len(rows)} of {len(ranked)} are shown."
            if len(ranked) > len(rows)
            else "",
            "Averages are estimates." if story.results.overlap.orders_sampled else "",
        )
    alt = "Average shares: " + listing([f"{row.label} {row.average_text}" for row in rows]) + "."
    return [Figure("shares", caption, alt, Shares(rows, f"Share of the {story.variation} (%)"))]
