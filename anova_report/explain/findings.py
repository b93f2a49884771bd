"""Page 1: what goes with the outcome, how strongly, and how sure we are."""

from collections.abc import Iterator, Sequence

from anova_report.analyse.effects import Effect, Finding, Interaction
from anova_report.analyse.records import ALPHA
from anova_report.explain import focus, numbers
from anova_report.explain.caveats import caveats
from anova_report.explain.charts import ShareRow, Shares
from anova_report.explain.document import Block, Figure, Paragraph, Section
from anova_report.explain.overlap import Case, case_of, unsteady
from anova_report.explain.story import OTHERS, Story, joined, sentence
from anova_report.explain.words import capital, listing, plural

_FINDINGS = 3
_SHARE_ROWS = 8
# R² this far above its adjusted value is worth a caution.
_CHANCE_FIT = 0.05


def section(story: Story, alerts: Sequence[str], changes: Sequence[Paragraph] = ()) -> Section:
    warnings = [Paragraph(text, role="alert") for text in alerts] + caveats(story)
    notes = [Paragraph(text, role="note") for text in story.options.note]
    blocks: list[Block]
    if story.results.focus:
        blocks = [
            *focus.paragraphs(story),
            *_within_focus(story),
            _overall(story),
            *warnings,
            *notes,
        ]
        blocks += [focus.figure(story), focus.table(story)]
    else:
        # A comparison takes the room of a finding and of most of the figure.
        compared = any(each.role == "finding" for each in changes)
        room = _FINDINGS - (compared or len(warnings) + len(notes) + len(changes) > 2)
        blocks = [_overall(story), *_findings(story, room), *_order(story), *warnings, *notes]
        blocks += share_figure(story, _FINDINGS if compared else _SHARE_ROWS)
    if not story.is_exact:
        blocks.append(Paragraph(joined(_how_to_read(), story.errors), role="small"))
    question = f"What goes with {story.compared}, how strongly, and how sure are we?"
    return Section("findings", "Findings", question, (*changes, *blocks))


def _within_focus(story: Story) -> Iterator[Paragraph]:
    """A clear interaction that makes the focus's one figure an average."""
    finding = story.findings[story.results.focus[0].term]
    clear = [name for name in finding.inside_of if story.stands_out(story.findings[name])]
    for name in clear[-1:]:
        yield Paragraph(describe(story, story.findings[name]), "That is an average.", "finding")


def _how_to_read() -> str:
    return (
        "A finding is “clear” when chance alone would give one as strong less than 5% of the "
        "time. An interval shows the values that fit the data. What goes with an outcome need "
        "not bring it about."
    )


def _overall(story: Story) -> Paragraph:
    overall, findings = story.results.overall, story.results.findings
    names = list(dict.fromkeys(name for finding in findings for name in finding.variables))
    who = listing([story.variable(name) for name in names])
    if len(names) > 4:
        who = f"the {len(names)} predictors"
    verb = "together account" if len(names) > 1 else "accounts"
    text = sentence(
        f"{who} {verb} for {numbers.percent(overall.r_squared)} of the {story.variation}"
    )
    adjusted = overall.adjusted_r_squared
    if story.explains_nothing:
        text += " That is no more than chance could give with this many rows."
    elif adjusted is not None and overall.r_squared - adjusted > _CHANCE_FIT:
        fairer = numbers.percent(max(0.0, adjusted))
        text += f" With this few rows, some of that is chance: {fairer} is a fairer figure."
    if overall.p_value is not None and overall.p_value < ALPHA and len(names) > 1:
        hidden = not any(finding.test.clear for finding in findings)
        text += (
            " As a group they clearly go with it, but these data cannot single one out." * hidden
        )
    return Paragraph(text, "Overall.", "finding")


def _findings(story: Story, room: int) -> Iterator[Paragraph]:
    """The clear findings with the largest shares, then the other clear ones, then the rest."""
    if not story.results.overall.df_residual:
        return
    ranked = sorted(story.results.findings, key=lambda f: -story.shares[f.term].shapley)
    told = [f for f in ranked if f.test.df and not story.is_overridden(f)]
    clear = [f for f in told if story.stands_out(f)]
    room += len(clear) == room + 1
    for finding in clear[:room]:
        yield Paragraph(describe(story, finding), _lead(story, finding), "finding")
    if others := [finding.term for finding in clear[room:]]:
        text = f"{story.subjects(others, 5)} also go with {story.compared}, with smaller shares"
        yield Paragraph(sentence(text), "Also clear.", "finding")
    if unclear := [f for f in told if f.test.p_value is not None and not f.test.clear]:
        yield Paragraph(_unclear(story, unclear), "Not clear from these data.", "finding")


def _lead(story: Story, finding: Finding) -> str:
    if story.nesting(finding.terms[0]):
        return capital(story.subject(finding.term)) + "."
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
    claim = sentence(story.holding(finding.adjusted_for), story.claim(effect))
    sizes = story.group_sizes(effect.change)
    count = next(len(m.means) for m in story.results.means if m.variable == effect.change.variable)
    if count == 2:
        return f"{claim} The groups have {sizes}."
    if effect.value.clear or story.is_exact:
        return f"{claim} That is the widest gap among {count:,} groups; these two have {sizes}."
    return (
        f"The {count:,} groups clearly differ, though no one pair of them does by itself. "
        f"{claim} That is the widest gap; these two have {sizes}."
    )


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
        return sentence(f"{story.compared} differs with {story.subject(interaction.term)}")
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
            f"{story.where(dict(first.at))}, {story.claim(first, scale)}; "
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
        holding = story.holding(plain[0].adjusted_for) if len(plain) == 1 else OTHERS
        sentences.append(
            sentence(f"whether {listing(names, 5, 'or')} goes with {story.compared}", holding)
        )
    if len(plain) == 1 and plain[0].test.df == 1:
        known = [effect for effect in plain[0].effects[:1] if effect.value.estimate is not None]
        sentences += [f"The best estimate is that {story.claim(effect)}." for effect in known]
    if len(crossed) == 1 and story.nesting(crossed[0].terms[0]):
        sentences.append(f"Whether {story.subject(crossed[0].term)} goes with {story.compared}.")
    elif len(crossed) == 1 and len(crossed[0].variables) == 2:
        a, b = map(story.variable, crossed[0].variables)
        sentences.append(f"Whether the picture for {a} changes with {b}.")
    elif crossed:
        names = [story.subject(finding.term) for finding in crossed]
        sentences.append(f"Whether predictors act in combination ({listing(names, 3)}).")
    return joined(*sentences)


def _order(story: Story) -> Iterator[Paragraph]:
    case = case_of(story)
    saturated = not story.results.overall.df_residual
    if case in (Case.ONE_ORDER, Case.NOTHING) or story.explains_nothing or saturated:
        return
    overlap, overall = story.results.overlap, story.results.overall
    alone, together = (
        numbers.percent(story.fraction(s)) for s in (overlap.sum_first, overall.ss_model)
    )
    apart = f"Taken one at a time, the predictors’ shares add up to {alone}"
    text = {
        Case.BALANCED: "The predictors do not overlap, so each has one share, whatever the order.",
        Case.ADDS_UP: f"{apart}, close to the {together} that they explain together."
        if alone != together
        else "Taken one at a time, the predictors’ shares add up to what they explain together.",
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


def share_figure(story: Story, most: int) -> list[Figure]:
    if case_of(story) is Case.NOTHING:
        return []
    ranked = sorted(story.shares.values(), key=lambda share: -share.shapley)
    rows = tuple(
        ShareRow(
            story.listed(story.subject(share.term)),
            story.colour(share.term),
            100 * story.fraction(share.first),
            100 * story.fraction(share.last),
            100 * story.fraction(share.shapley),
            numbers.percent(story.fraction(share.shapley)),
        )
        for share in ranked[:most]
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
