"""How the window names the state of a run."""

from puzzlebox.core.project.runs import Run, RunState

STATES = {  # state -> (its name, its icon)
    RunState.WAITING: ("Waiting", "clock-outline"),
    RunState.RUNNING: ("Running", "play-circle"),
    RunState.PAUSED: ("Paused", "pause-circle"),
    RunState.INTERRUPTED: ("Interrupted", "alert-circle"),
    RunState.FAILED: ("Needs attention", "alert-circle"),
    RunState.STOPPED: ("Stopped", "stop-circle"),
    RunState.FINISHED: ("Finished", "check-circle"),
}


def state_name(run: Run) -> str:
    asked = {RunState.PAUSED: "Pausing…", RunState.STOPPED: "Stopping…"}
    if run.by_person and run.state == RunState.PAUSED:
        return "Waiting for a person"
    return asked[run.requested_state] if run.requested_state in asked else STATES[run.state][0]
