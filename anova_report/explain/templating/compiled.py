"""Sentences compiled once: that takes longer than a small analysis, and any process may do it."""

from jinja2.bccache import Bucket, BytecodeCache

from anova_report.explain.templating.template_folder import SHIPPED

_CODE: dict[str, bytes] = {}


class CompiledSentences(BytecodeCache):
    """Held in memory. Jinja compiles a file again if its text has changed."""

    def load_bytecode(self, bucket: Bucket) -> None:
        if code := _CODE.get(bucket.key):
            bucket.bytecode_from_string(code)

    def dump_bytecode(self, bucket: Bucket) -> None:
        _CODE[bucket.key] = bucket.bytecode_to_string()


def compile_shipped() -> dict[str, bytes]:
    """For another process to `adopt`."""
    from anova_report.explain.templating.sentences import load_sentences

    for path in SHIPPED.glob("text/*.jinja"):
        load_sentences(None).environment.get_template(str(path))
    return _CODE


def adopt(code: dict[str, bytes]) -> None:
    """Whatever has not arrived by the time it is needed is compiled here."""
    _CODE.update(code)
