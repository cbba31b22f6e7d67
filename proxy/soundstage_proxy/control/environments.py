"""Endpoints for environments."""

import logging
import shlex
from dataclasses import replace
from functools import lru_cache

from pydantic_core import to_json

from soundstage_proxy.control.caller import caller, key_name, own_environment, own_record
from soundstage_proxy.control.messages.common import Nothing
from soundstage_proxy.control.messages.environments import (
    EnvDeleted,
    EnvInfo,
    EnvList,
    EnvRef,
    EnvSummary,
    InitEnv,
    IssueToken,
    Token,
)
from soundstage_proxy.control.messages.services import PluginFiles
from soundstage_proxy.control.services import services_in
from soundstage_proxy.control.state import Platform
from soundstage_proxy.control.suites import chosen_task
from soundstage_proxy.control.templates import find_template
from soundstage_proxy.network.addresses import authority
from soundstage_replicas.documents import place
from soundstage_replicas.errors import BadInput, NotFound
from soundstage_replicas.grading.references import REFERENCE
from soundstage_replicas.runtime.environment import LiveEnvironment
from soundstage_replicas.store.records import GatewayRecord, wall_time
from soundstage_replicas.store.registry import Registry
from soundstage_replicas.store.service import Service
from soundstage_replicas.store.tokens import PLACEHOLDER, placeholder
from soundstage_replicas.store.users import find_user, matching_users, user_id
from soundstage_replicas.tasks import built_in
from soundstage_replicas.tasks.briefing import briefing
from soundstage_replicas.tasks.calls import acting_user, make_given_calls
from soundstage_replicas.tasks.model import TaskDocument, prompt_of
from soundstage_replicas.tasks.validation import check_faults
from soundstage_replicas.tasks.variants import filled, variant

logger = logging.getLogger(__name__)


async def init_env(platform: Platform, args: InitEnv) -> EnvInfo:
    """Make an environment from templates, or for a task."""
    try:
        task_id, document = await chosen_task(platform, args.test_id, args.task)
        document = document and variant(document, args.seed)
        task = TaskDocument.parse(document) if document else None
        names = await _template_names(platform, args, task)
    except NotFound as error:
        raise BadInput(str(error)) from None
    if task:
        await _check_mocks(platform, task)
        names = [*names, *await built_in.templates_of(task, platform.store.templates, key_name())]
    faults = [*(task.faults if task else ()), *args.faults]
    if faults:
        check_faults(faults, await platform.store.templates.services(names, key_name()))
    if args.gateway:
        await _check_gateway_is_free(platform)
    environment = await platform.store.environments.create(
        names,
        ttl=args.ttl,
        renews=args.renews,
        user=await _user(platform, args, names) or (task.user if task else None),
        seed=args.seed,
        now=args.now or (task.now if task else None),
        strict_auth=args.strict_auth,
        fidelity=args.fidelity or (task.fidelity if task else None),
        impersonation=args.impersonation or bool(task and task.impersonation),
        task_id=task_id,
        task=document,
        faults=[fault.model_dump(exclude_unset=True) for fault in faults],
        rate_limits=args.rate_limits or bool(task and task.rate_limits),
        holds_trigger=args.hold_trigger,
        owner=key_name(),
        by_agent_diff=args.is_agent_diffs,
    )
    if task and (task.given or task.trigger or task.people):
        await _set_the_scene(platform, environment, task)
    if args.gateway:
        await platform.store.records.put(GatewayRecord(environment_id=environment.record.id))
    return env_info(platform, environment)


async def _user(platform: Platform, args: InitEnv, names: list[str]) -> str | None:
    """Agent-Diff takes any user, and its quick start names a made-up one. So only our form of request refuses."""
    reference = args.impersonate_user_id or args.impersonate_email
    if reference and args.is_agent_diffs:
        templates = (await platform.store.environments.templates_by_service(names, key_name())).values()
        if all(it.user_id and not matching_users(it.service, it.db, reference) for it in templates):
            logger.warning("%s has no user %r, so the agent acts as its default user", names[0], reference)
            return None
    return reference


async def _check_mocks(platform: Platform, task: TaskDocument) -> None:
    with place("stubs"):
        for mock in task.mocks:
            await platform.mocks.check(mock)


async def _set_the_scene(platform: Platform, environment: LiveEnvironment, task: TaskDocument) -> None:
    record = environment.record
    try:
        record.given = await make_given_calls(environment, "given", task.given, {})
        if task.trigger and not record.holds_trigger:
            record.given = await make_given_calls(environment, "trigger", task.trigger, record.given)
        record.task = filled(record.task or {}, record.given)
        _check_people_exist(environment, TaskDocument.parse(record.task))
    except BadInput:
        await platform.store.environments.delete(record.id)
        raise
    await platform.store.records.put(record)


def _check_people_exist(environment: LiveEnvironment, task: TaskDocument) -> None:
    calls = [("people", index, call) for index, person in enumerate(task.people) for call in person.do]
    for key, index, call in *calls, *(("trigger", *it) for it in enumerate(task.trigger or ())):
        with place(key, index):
            environment.check_has(call.service)
            if call.user and not REFERENCE.search(call.user):
                acting_user(environment, call.service, call.user)


async def get_env(platform: Platform, args: EnvRef) -> EnvInfo:
    """Describe an open environment, as initEnv did."""
    return env_info(platform, await own_environment(platform, args.env_id))


async def list_envs(platform: Platform, args: Nothing) -> EnvList:
    """List the environments that are neither deleted nor expired."""
    records = await platform.store.environments.open_records(key_name())
    return EnvList(
        environments=[EnvSummary(environment_id=it.id, templates=it.names, expires_at=it.expires_at) for it in records]
    )


async def delete_env(platform: Platform, args: EnvRef) -> EnvDeleted:
    """Close an environment. Its journal and runs stay."""
    await platform.store.environments.delete((await own_record(platform, args.env_id)).id)
    return EnvDeleted(environment_id=args.env_id)


async def issue_token(platform: Platform, args: IssueToken) -> Token:
    """Make a token that acts as a user, who is named by id, e-mail address or name."""
    environment = await own_environment(platform, args.env_id)
    if args.service not in environment.templates:
        raise BadInput.unknown("service", args.service, environment.templates)
    template = environment.templates[args.service]
    owner = user_id(find_user(template.service, template.db, args.user))
    grant = replace(template.grant(owner), scopes=_known_scopes(environment, template.service, args.scopes))
    return Token(token=environment.tokens[args.service].issue(grant), user_id=owner)


def _known_scopes(environment: LiveEnvironment, service: Service, scopes: list[str] | None) -> tuple[str, ...] | None:
    if scopes is None:
        return None
    if not service.scopes():
        raise BadInput(f"the tokens of {service.name} have no scopes")
    in_realm = (it.service for it in environment.templates.values() if it.service.realm.name == service.realm.name)
    known = [scope for it in in_realm for scope in it.scopes()]
    if unknown := [it for it in scopes if it not in known]:
        raise BadInput.unknown(f"{service.name} scope", unknown[0], known)
    return tuple(dict.fromkeys(scopes))


async def _check_gateway_is_free(platform: Platform) -> None:
    """Whoever holds the gateway gets the traffic of the agent behind it."""
    if platform.gateway_port is None:
        raise BadInput("this server has no gateway: start it with `soundstage serve --gateway-port 443`")
    holder = await platform.store.environments.behind_gateway()
    if holder and holder.is_open and not holder.belongs_to(key_name()):
        raise BadInput("the gateway leads to an open environment of another key")


async def _template_names(platform: Platform, args: InitEnv, task: TaskDocument | None) -> list[str]:
    if args.templates:
        return args.templates
    if args.template_id:
        return [(await find_template(platform, args.template_id)).name_for(key_name())]
    if args.template_name and args.template_service:
        by_service = {
            it.service: it.name_for(key_name())
            for it in await platform.store.templates.named(args.template_name, key_name())
        }
        if args.template_service not in by_service:
            raise BadInput(
                f"{args.template_name!r} is a template of {', '.join(by_service)}, not {args.template_service}"
            )
        return [by_service[args.template_service]]
    if name := args.template_name or args.template_schema:
        return [name]
    if task:
        return task.templates
    raise BadInput("one of templates, templateId, templateName, templateSchema or testId must be provided")


def env_info(platform: Platform, environment: LiveEnvironment) -> EnvInfo:
    record, registry = environment.record, platform.store.registry
    service, solution = next(iter(record.digests)), (record.task or {}).get("solution")
    now = max(environment.clock, wall_time()) if record.wall_clock else environment.clock
    tokens = {name: _token(environment, it.service) for name, it in environment.templates.items()}
    return EnvInfo(
        environment_id=record.id,
        template_schema=",".join(record.names),
        schema_name=f"state_{record.id}",
        service=service,
        environment_url=f"/api/env/{record.id}/services/{service}",
        expires_at=record.expires_at,
        templates=record.names,
        users=record.users,
        token_variables=_token_variables(registry, environment, tokens),
        credential_files=_credential_files(environment),
        home_files={
            path: name for it in environment.templates.values() for path, name in it.service.home_files.items()
        },
        starts_at=record.start,
        now=now,
        data_folder=str(platform.store.home.absolute()),
        proxy_url=f"http://{record.id}:{record.secret}@{_proxy_authority(platform)}",
        ca_certificate=platform.authority.certificate_pem,
        allowed_hosts=platform.egress.allow,
        briefing=briefing(environment, now),
        services=services_in(registry, environment),
        tokens=tokens,
        authorizations={name: registry.services[name].realm.authorization(it) for name, it in tokens.items()},
        fidelity=record.fidelity,
        impersonation=record.impersonation,
        replicated_hosts=[*registry.hosts, *record.stubbed],
        proxy_variables=[name for it in registry.services.values() for name in it.proxy_variables],
        plugins=[
            PluginFiles(
                package=it.package, code=str(it.code), seeds=registry.seed_files(name) if name in record.digests else []
            )
            for name, it in registry.plugins.items()
        ],
        prompt=prompt_of(record.task),
        solution=shlex.join(solution) if isinstance(solution, list) else solution,
        stubbed=record.stubbed,
        held_calls=len(record.held_calls),
    )


def _token(environment: LiveEnvironment, service: Service, prefix: str = "") -> str:
    grant = environment.templates[service.name].grant(environment.record.users[service.name])
    grant = replace(grant, prefix=prefix or grant.prefix)
    if environment.record.strict_auth:
        return environment.tokens[service.name].issue(grant)
    return placeholder(grant.prefix or service.realm.token_prefix)


@lru_cache(maxsize=8)
def _placeholders(registry: Registry) -> dict[str, str]:
    realms = (it.realm for it in registry.services.values())
    return {
        name: placeholder(it.variable_prefixes.get(name, it.token_prefix))
        for it in realms
        for name in it.token_variables
    }


def _token_variables(registry: Registry, environment: LiveEnvironment, tokens: dict[str, str]) -> dict[str, str]:
    """Every vendor's variables are replaced, so that a client that ignores the proxy holds no real token."""
    variables = dict(_placeholders(registry))
    for name, template in environment.templates.items():
        variables.update(dict.fromkeys(template.service.realm.token_variables, tokens[name]))
        for variable, prefix in template.service.realm.variable_prefixes.items():
            variables[variable] = _token(environment, template.service, prefix)
        own = template.service.variables(environment.tokens[name], template.db)
        variables.update({key: str(value) for key, value in own.items()})
    return variables


def _credential_files(environment: LiveEnvironment) -> dict[str, str]:
    record, files = environment.record, {}
    for name, template in environment.templates.items():
        grant = template.grant(record.users[name]) if record.strict_auth else PLACEHOLDER
        own = template.service.credential_files(environment.tokens[name], template.db, grant)
        files.update({variable: to_json(it, indent=2).decode() for variable, it in own.items()})
    return files


def _proxy_authority(platform: Platform) -> str:
    host, port = platform.proxy_address
    return authority(caller.get().host if host in ("0.0.0.0", "::") else host, port)
