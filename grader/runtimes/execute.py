"""One run, in any language: start the guest, serve it, and turn what happened into evidence."""

import contextlib
import os
import signal

from grader.errors import GraderError
from grader.evidence import Ending, Evidence
from grader.report.pictures import Drawing
from grader.runtimes import channel
from grader.runtimes.environment import MisuseError, ServedEnvironment
from grader.sandbox.program import Exit, Limits, Program
from grader.sandbox.sandbox import Process, Sandbox

_ACKNOWLEDGEMENT = bytes(channel.REPLY.size)


def execute(
    sandbox: Sandbox, program: Program, limits: Limits, environment: ServedEnvironment | None = None
) -> Evidence:
    with sandbox.run(program, limits, share_core=environment is not None) as process:
        conversation = _Conversation(process, environment)
        conversation.hold()
    return conversation.evidence(process.exit)


class _Conversation:
    def __init__(self, process: Process, environment: ServedEnvironment | None) -> None:
        self._process, self._environment = process, environment
        self._started_at: float | None = None
        self._finished_at: float | None = None
        self._finished: channel.Finished | None = None
        self._broken: tuple[Ending, str] | None = None
        self._drawings: tuple[Drawing, ...] = ()

    def hold(self) -> None:
        try:
            with contextlib.suppress(EOFError, BrokenPipeError):
                self._serve()
            if self._finished is None:
                self._process.wait()
        except channel.GarbledError:
            self._broken = Ending.GARBLED, ""
        except MisuseError as misuse:
            self._broken = misuse.ending, str(misuse)

    def _serve(self) -> None:
        reader, writer = self._process.reader, self._process.writer
        while True:
            if self._environment and not self._finished:  # the trace ends where the result was given
                frame = self._environment.serve(reader, writer)
            else:
                frame = channel.read_exactly(reader, channel.FRAME.size)
            kind, length = channel.FRAME.unpack(frame)
            if kind != channel.MESSAGE:
                raise channel.GarbledError
            self._receive(channel.read_message(reader, length))
            os.write(writer, _ACKNOWLEDGEMENT)

    def _receive(self, message: channel.Started | channel.Finished | channel.Drew) -> None:
        if isinstance(message, channel.Started) and self._started_at is None:
            self._started_at = self._process.cpu_seconds()
        elif isinstance(message, channel.Finished) and self._finished is None:
            self._finished, self._finished_at = message, self._process.cpu_seconds()
        elif isinstance(message, channel.Drew) and self._finished and not self._drawings:
            self._drawings = message.drawings
        else:
            raise channel.GarbledError

    def evidence(self, exit: Exit) -> Evidence:
        if self._started_at is None:
            raise GraderError(f"The runtime did not start in the sandbox: {exit.output[-1000:] or exit}")
        cpu_seconds = (self._finished_at or exit.cpu_seconds) - self._started_at
        trace = self._environment.trace() if self._environment else None
        if (given := self._finished) is None:
            ending, error = self._why_unfinished(exit)
            return Evidence(ending, cpu_seconds, trace=trace, error=error, output=exit.output)
        return Evidence(
            Ending(given.ending),
            cpu_seconds,
            trace=trace,
            arrays=given.arrays,
            description=given.description,
            notes=given.notes,
            error=given.error,
            traceback=given.traceback,
            output=exit.output,
            drawings=self._drawings,
        )

    def _why_unfinished(self, exit: Exit) -> tuple[Ending, str]:
        if exit.limit:
            return Ending(exit.limit.value), ""
        if self._broken:
            return self._broken
        cause = signal.strsignal(-exit.code) if exit.code and exit.code < 0 else f"exit status {exit.code}"
        return Ending.EXITED, str(cause)
