// Creates, reads, updates, lists and removes each entity with Linear's own SDK. Run as an admin of `company`.
import assert from "node:assert/strict";
import { ForbiddenLinearError, InvalidInputLinearError, LinearClient } from "@linear/sdk";

const linear = new LinearClient({ apiKey: process.env.LINEAR_API_KEY });
const ids = (connection) => connection.nodes.map((node) => node.id);
const removals = [];

// `name` is the SDK's name for the entity. Its removal waits until the end, since later entities need it.
async function exercise(name, input, change, { plural = `${name}s`, remove = "delete" } = {}) {
  const title = name[0].toUpperCase() + name.slice(1);
  const created = await linear[`create${title}`](input);
  assert.ok(created.success, name);
  const { id } = await (created[name] ?? created.status);
  await linear[`update${title}`](id, change);
  const read = await linear[name](name === "comment" ? { id } : id);
  for (const [key, value] of Object.entries(change)) assert.equal(read[key], value, `${name}.${key}`);
  assert.ok(ids(await linear[plural]()).includes(id), plural);
  removals.unshift(async () => {
    assert.ok((await linear[remove + title](id)).success, name);
    assert.ok(!ids(await linear[plural]()).includes(id), plural);
  });
  return read;
}

const viewer = await linear.viewer;
const organization = await linear.organization;
await linear.updateOrganization({ name: "Renamed" });
await linear.updateUser(viewer.id, { statusLabel: "Testing" });
assert.equal((await linear.organization).name, "Renamed");
assert.equal((await linear.user(viewer.id)).statusLabel, "Testing");
assert.ok(organization.projectStatuses.length);
const colleague = (await linear.users()).nodes.find((user) => !user.isMe);

const team = await exercise("team", { name: "Scouts", key: "SCT" }, { description: "Looks ahead" });
const teamId = team.id;
await exercise("teamMembership", { teamId, userId: colleague.id }, { owner: true });
await exercise("workflowState", { teamId, name: "QA", type: "started", color: "#112233" }, { name: "Test" }, { remove: "archive" });
const label = await exercise("issueLabel", { teamId, name: "scouted" }, { color: "#445566" });
const dates = { startsAt: new Date("2026-06-01"), endsAt: new Date("2026-06-15") };
const cycle = await exercise("cycle", { teamId, ...dates }, { name: "June" }, { remove: "archive" });
const status = { name: "Pilot", type: "started", color: "#778899", position: 9 };
await exercise("projectStatus", status, { name: "Trial" }, { plural: "projectStatuses", remove: "archive" });
await exercise("projectLabel", { name: "bet" }, { name: "big bet" });
const project = await exercise("project", { name: "Maps", teamIds: [teamId], leadId: viewer.id }, { priority: 2 });
const projectId = project.id;
const milestone = await exercise("projectMilestone", { projectId, name: "Draft" }, { targetDate: "2026-07-01" });
await exercise("projectUpdate", { projectId, body: "Begun" }, { health: "atRisk" }, { remove: "archive" });
await exercise("document", { projectId, title: "Plan" }, { content: "# Steps" });
const placed = { cycleId: cycle.id, projectMilestoneId: milestone.id, labelIds: [label.id], assigneeId: viewer.id };
const issue = await exercise("issue", { teamId, title: "Chart the bay", ...placed }, { priority: 1 });
const issueId = issue.id;
const child = await exercise("issue", { teamId, title: "Sound it", parentId: issueId }, { estimate: 3 });
await exercise("issueRelation", { issueId, relatedIssueId: child.id, type: "related" }, { type: "blocks" });
await exercise("attachment", { issueId, title: "Map", url: "https://maps.example/1" }, { title: "Old map" });
const comment = await exercise("comment", { issueId, body: "First" }, { body: "Edited" });

await linear.createComment({ issueId, parentId: comment.id, body: "Reply" });
await linear.createReaction({ commentId: comment.id, emoji: "tada" });
const [reaction] = (await linear.comment({ id: comment.id })).reactions;
assert.equal(reaction.emoji, "tada");
await linear.deleteReaction(reaction.id);
assert.deepEqual((await linear.comment({ id: comment.id })).reactions, []);
// The SDK does not pass the comment's own id to this query.
assert.equal((await comment.children({ id: comment.id })).nodes[0].body, "Reply");

assert.equal((await linear.issue("SCT-1")).id, issueId);
assert.equal((await issue.state).name, "Backlog");
assert.equal((await issue.project).name, "Maps");
assert.deepEqual(ids(await issue.children()), [child.id]);
assert.deepEqual(ids(await issue.labels()), [label.id]);
assert.deepEqual(ids(await issue.subscribers()), [viewer.id]);
assert.ok((await issue.history()).nodes.some((entry) => entry.toPriority === 1));
assert.ok(ids(await viewer.assignedIssues()).includes(issueId));
assert.deepEqual(ids(await linear.searchIssues("chart bay")), [issueId]);
assert.equal((await linear.updateIssueBatch([issueId, child.id], { priority: 4 })).issues.length, 2);
for (const list of ["states", "members", "labels", "issues", "projects", "cycles", "memberships"]) {
  assert.ok((await team[list]()).nodes.length, list);
}

const hook = { url: "https://hooks.acme.example/in", teamId: team.id, resourceTypes: ["Issue"], enabled: false };
await exercise("webhook", hook, { label: "Changes" });

const pages = await linear.issues({ first: 40 });
while (pages.pageInfo.hasNextPage) await pages.fetchNext();
assert.ok(new Set(ids(pages)).size === pages.nodes.length && pages.nodes.length > 100);

await assert.rejects(linear.issue("SCT-99"), InvalidInputLinearError);
const [others] = (await linear.comments({ filter: { user: { isMe: { eq: false } } } })).nodes;
await assert.rejects(linear.updateComment(others.id, { body: "Mine now" }), ForbiddenLinearError);

for (const remove of removals) await remove();
