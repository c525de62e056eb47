"""What a release prints when a flag or a command is used. A notice there may say that it is deprecated."""

from interface_snapshot.confinement.mechanisms import partial_confinement_note
from interface_snapshot.gate.capturing import CapturedCli


def printed_on_use(captured: CapturedCli, path: str, flag: str) -> str:
    """Both streams of a few lines that use the flag, or without a flag the command. "" where no line may run."""
    surface, capture = captured.view.surface, captured.capture
    command = surface.resolve(path) if surface else None
    if not surface or not command or not capture.can_run or not capture.cli.run or partial_confinement_note():
        return ""

    def run() -> str:
        from interface_snapshot.gate.running.baseline import batches_for
        from interface_snapshot.usage.automatic.cases import best_of
        from interface_snapshot.usage.automatic.generator import Flags, smallest_lines

        runnable = next((each for each in (command, *surface.descendants(command.path)) if each.runnable), command)
        with capture.runner:
            batches = batches_for(capture.cli, captured)
            tried = batches.run_all(smallest_lines(surface, runnable))
            best, declared = best_of(tried), command.flag(flag)
            if flag:
                tried = batches.run_all(
                    Flags(surface, command, best.case).first_tries(declared) if best and declared else []
                )
        return "\n".join(dict.fromkeys(each.outcomes[-1].stdout + each.outcomes[-1].stderr for each in tried))

    return capture.cached(str, run, "printed on use", path, flag)
