import { find, inRole, make, withShares } from "./dom.js";

/**
 * @typedef {Record<string, number>} Pools
 * @typedef {{owner: string, demands: Pools}} Lease
 * @typedef {{capacities: Pools, reserved: Pools, owners: Lease[], quarantined: Lease[]}} Ledger
 * @typedef {{role: string, replica: number, state: string, reason: string, active: number, queued: number,
 *   served: number, address: string, execution_plan: {model: string}}} Replica
 * @typedef {{pipelines: string[], stages: Replica[], ledger: Ledger}} Mesh
 */

/** @type {Mesh | null} */
let drawn = null;

/**
 * The panel of replicas and memory.
 * @param {Mesh | null} mesh
 */
export function drawMesh(mesh) {
  if (mesh === drawn) return;
  drawn = mesh;
  find("mesh", HTMLElement).hidden = !mesh;
  find("memory", HTMLElement).hidden = !mesh?.stages.some(isDetailed);
  find("replicas", HTMLElement).replaceChildren(...(mesh?.stages ?? []).map(replicaCard));
  find("ledger", HTMLElement).replaceChildren(...(mesh ? ledger(mesh.ledger) : []));
}

/**
 * A team's key is told only a replica's role and state. The rest is then blank, and so is the ledger.
 * @param {Replica} replica
 */
function isDetailed(replica) {
  return Boolean(replica.address || replica.reason);
}

/** @param {Replica} replica */
function replicaCard(replica) {
  const name = make("strong", "", replica.replica ? `${replica.role} ${replica.replica + 1}` : replica.role);
  const state = make("span", replica.state === "ready" ? "ready" : "unready", replica.state);
  const card = make("li", replica.active ? "busy" : "", make("div", "pair", name, state));
  if (isDetailed(replica)) {
    card.append(
      make("div", "detail", replica.reason || (replica.execution_plan.model.split("/").at(-1) ?? "")),
      make("div", "detail", `${replica.active} active · ${replica.queued} queued · ${replica.served} served`),
    );
  }
  return inRole(card, replica.role);
}

/** @param {Ledger} ledger */
function ledger({ capacities, reserved, owners, quarantined }) {
  const leases = [...owners, ...quarantined.map((lease) => ({ ...lease, owner: `${lease.owner} (quarantined)` }))];
  if (!leases.length) return [make("p", "detail", "This gateway runs no stages itself, so it leases no memory.")];
  return Object.entries(capacities).flatMap(([pool, capacity]) => {
    const held = leases.filter((lease) => lease.demands[pool]);
    const shares = held.map((lease) => {
      const role = lease.owner.match(/transcriber|vision|thinker|talker/)?.[0] ?? "";
      return inRole(withShares(make("div", ""), { share: lease.demands[pool] / capacity }), role);
    });
    return [
      pair("", pool, `${size(reserved[pool] ?? 0)} of ${size(capacity)}`),
      make("div", "pool", ...shares),
      ...held.map((lease) => pair("detail", lease.owner, size(lease.demands[pool]))),
    ];
  });
}

/**
 * @param {string} className
 * @param {...string} texts
 */
function pair(className, ...texts) {
  return make("div", `pair ${className}`, ...texts.map((text) => make("span", "", text)));
}

/** @param {number} bytes */
function size(bytes) {
  return bytes < 2 ** 30 ? `${Math.round(bytes / 2 ** 20)} MiB` : `${(bytes / 2 ** 30).toFixed(2)} GiB`;
}
