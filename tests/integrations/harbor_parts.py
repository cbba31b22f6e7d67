"""What the tests plug into Harbor: an agent that is a script, and a stand-in for Docker."""

import asyncio
import os
import shlex
import shutil
import signal
import tempfile
from contextlib import suppress
from pathlib import Path

import yaml
from harbor.agents.base import BaseAgent
from harbor.agents.installed import base as installed
from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities

_OWN_FOLDERS = {"data", "public", "package", "trial", "answer", "soundstage", "logs", "tests", "solution"}


class Script(BaseAgent):
    """Runs SCRIPT, and then raises the exception of Harbor's that RAISES names, if any."""

    @staticmethod
    def name():
        return "script"

    def version(self):
        return "1"

    async def setup(self, environment):
        pass

    async def run(self, instruction, environment, context):
        await environment.exec(f"({os.environ['SCRIPT']}\n) >/logs/agent/script.txt 2>&1")
        if name := os.environ.get("RAISES"):
            raise getattr(installed, name)("It failed")


class Namespaces(BaseEnvironment):
    """Each service of the Compose file is a mount namespace with its volumes, over this machine's own programs.

    They share one network, so it runs one trial at a time, and shows nothing about what the agent can reach.
    """

    @staticmethod
    def type():
        return "namespaces"

    @property
    def capabilities(self):
        return EnvironmentCapabilities(mounted=True, docker_compose=True)

    def _validate_definition(self):
        self._services = yaml.safe_load((self.environment_dir / "docker-compose.yaml").read_text())["services"]

    async def start(self, force_build):
        self._root, self._processes = Path(tempfile.mkdtemp()), []
        (self._root / "hosts").write_text("127.0.0.1 localhost soundstage\n")
        await self.exec("mkdir -p /logs/agent /logs/verifier /logs/artifacts")
        if sidecar := self._services.get("soundstage"):
            server = await self._spawn("soundstage", sidecar["entrypoint"])
            while (await self._run("soundstage", sidecar["healthcheck"]["test"][1:])).return_code:
                if server.returncode is not None:
                    raise RuntimeError("the sidecar exited")
                await asyncio.sleep(0.2)

    async def stop(self, delete):
        for service in self._services:
            await self.stop_service(service)
        shutil.rmtree(self._root)

    async def stop_service(self, service):
        for process in (it for name, it in self._processes if name == service):
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()
        self._processes = [it for it in self._processes if it[0] != service]

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        return await self._run("main", ["bash", "-c", command])

    async def service_exec(self, command, *, service=None, **options):
        return await self._run(service or "main", ["sh", "-c", command])

    async def upload_dir(self, source_dir, target_dir):
        shutil.copytree(source_dir, self._outside("main", target_dir), dirs_exist_ok=True)

    async def service_download_dir(self, source_dir, target_dir, *, service=None):
        shutil.copytree(self._outside(service or "main", source_dir), target_dir, dirs_exist_ok=True)

    async def download_dir(self, source_dir, target_dir):
        await self.service_download_dir(source_dir, target_dir)

    async def upload_file(self, source_path, target_path):
        shutil.copy(source_path, self._outside("main", target_path))

    async def download_file(self, source_path, target_path):
        shutil.copy(self._outside("main", source_path), target_path)

    def _volumes(self, service):
        """By where the service sees them."""
        logs = {it["target"]: Path(it["source"]) for it in self._host_mounts}
        found = dict(logs) if service == "main" else {}
        for volume in self._services[service]["volumes"]:
            volume = volume.replace("${HOST_AGENT_LOGS_PATH:-./package}", str(logs.get("/logs/agent", "./package")))
            source, target = volume.split(":")[:2]
            if source.isalpha():
                (self._root / source).mkdir(exist_ok=True)
            found[target] = (self._root if source.isalpha() else self.environment_dir) / source
        return {target: it for target, it in found.items() if it.is_dir()}

    def _outside(self, service, path):
        for target, source in self._volumes(service).items():
            if Path(path).is_relative_to(target):
                return source / Path(path).relative_to(target)
        return self._root / f"root-{service}" / str(path).lstrip("/")

    async def _spawn(self, service, command):
        root, lines = self._root / f"root-{service}", []
        system = {str(it): it for it in Path("/").iterdir() if it.is_dir() and it.name not in _OWN_FOLDERS}
        for target, source in {**system, **self._volumes(service)}.items():
            (root / target[1:]).mkdir(parents=True, exist_ok=True)
            lines.append(shlex.join(["mount", "--rbind", str(source), f"{root}{target}"]))
        lines.append(shlex.join(["mount", "--bind", str(self._root / "hosts"), f"{root}/etc/hosts"]))
        lines.append(shlex.join(["exec", "unshare", f"--root={root}", *command]))
        given = self._services[service].get("environment", {})
        if isinstance(given, list):
            given = {"SOUNDSTAGE_HOME": "/data", **{it: os.environ[it] for it in given if it in os.environ}}
        process = await asyncio.create_subprocess_exec(
            *("unshare", "--mount", "sh", "-ec", "\n".join(lines)),
            env={"PATH": os.environ["PATH"], **given},
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            start_new_session=True,
        )
        self._processes.append((service, process))
        return process

    async def _run(self, service, command):
        process = await self._spawn(service, command)
        printed, _ = await process.communicate()
        return ExecResult(stdout=printed.decode(), return_code=process.returncode)
