"""Running a script from Python."""

from typing import TYPE_CHECKING

from ocflogic.ranking import Ranking
from ocflogic.script.interpreter import Interpreter
from ocflogic.script.session import Session
from ocflogic.support.errors import OcfError
from ocflogic.support.files import Path, path_text, read_text

if TYPE_CHECKING:
    from ocflogic.inference import BeliefBase


class ScriptResult:
    """What a script has built. `answers` has the text and the value of each query, in order."""

    def __init__(self, session: Session, answers: list[tuple[str, object]]) -> None:
        self._session, self.answers = session, answers

    @property
    def ranking(self) -> Ranking:
        """The ranking at the script's end."""
        return self._session.asked

    @property
    def base(self) -> "BeliefBase":
        """The script's rules and facts."""
        return self._session.base


def run_script(path: Path, engine: str = "auto") -> ScriptResult:
    """Run a script as `ocflogic run` does, without printing.

    Raises:
        OcfError: A statement fails, or an answer misses its `expect`.
        Undecided: A `time_limit` has run out.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("rain.ocf").write_text("var rain\\nrevise rain strength 2\\nbelieves rain")
        >>> result = run_script("rain.ocf")
        >>> result.answers, result.ranking.rank("not rain")
        ([('believes rain', True)], 2)
    """
    interpreter, name, answers = Interpreter(engine), path_text(path), []
    for reply in interpreter.run(read_text(name), name):
        if isinstance(reply.value, OcfError):
            raise reply.value
        if reply.as_expected is False:
            raise OcfError(reply.miss())
        answers.append((reply.statement.text, reply.value))
    return ScriptResult(interpreter.session, answers)
