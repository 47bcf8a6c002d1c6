import { LitElement, css, html, nothing } from 'lit';
import { JsonRpc } from 'jsonrpc';

const COLOURS = {
    arrival: '#8c8c8c',
    authentication: '#a46cc4',
    body: '#2aa7a0',
    handler: '#4c9a52',
    queue: '#d08a1d',
    database: '#3b7dd8',
    downstream: '#d1564f',
};

/** Each operation with its settings and measurements, and where the budget of the last stopped requests went. */
class QwcCurfewOperations extends LitElement {
    static properties = { operations: { state: true }, stops: { state: true } };

    static styles = css`
        :host { display: block; padding: 0 1.5em 1.5em; overflow: auto; }
        table { border-collapse: collapse; width: 100%; }
        th, td { padding: 0.4em 0.8em; text-align: left; border-bottom: 1px solid var(--lumo-contrast-10pct); }
        .number { text-align: right; font-variant-numeric: tabular-nums; }
        .quiet, th { color: var(--lumo-secondary-text-color); }
        .stop { margin-bottom: 1.2em; }
        .hop { display: grid; grid-template-columns: 24em 1fr; gap: 1em; margin-top: 0.3em; }
        .bar { display: flex; height: 1.6em; overflow: hidden; border-radius: 3px; background: var(--lumo-contrast-10pct); }
        .part { flex: none; overflow: hidden; color: white; font-size: 0.85em; line-height: 1.9em; text-indent: 0.5em; white-space: nowrap; }
        .key { display: inline-block; width: 0.8em; height: 0.8em; margin: 0 0.3em 0 1em; border-radius: 2px; }
    `;

    jsonRpc = new JsonRpc(this);

    constructor() {
        super();
        this.operations = {};
        this.stops = [];
    }

    connectedCallback() {
        super.connectedCallback();
        this.load();
        this.timer = setInterval(() => this.load(), 2000);
    }

    disconnectedCallback() {
        clearInterval(this.timer);
        super.disconnectedCallback();
    }

    async load() {
        this.operations = JSON.parse((await this.jsonRpc.operations()).result);
        this.stops = JSON.parse((await this.jsonRpc.stops()).result);
    }

    render() {
        return html`
            <h3>Operations</h3>
            <table>
                <tr>
                    <th>Operation</th><th>Mode</th><th>Class</th><th class="number">Limit</th><th class="number">p99</th>
                    <th class="number">Samples</th><th class="number">Would stop</th><th>Suggestion</th>
                </tr>
                ${Object.entries(this.operations).map(([name, operation]) => this.row(name, operation))}
            </table>
            <h3>Last stopped requests</h3>
            <p class="quiet">
                A bar is one service's budget.
                ${Object.entries(COLOURS).map(([stage, colour]) => html`<span class="key" style="background: ${colour}"></span>${stage}`)}
            </p>
            ${this.stops.length ? this.stops.map(stop => this.stop(stop)) : html`<p>Nothing has been stopped yet.</p>`}
        `;
    }

    row(name, { mode, criticality, limitMs, p99Ms, samples, wouldStop, suggestion }) {
        return html`
            <tr>
                <td>${name}</td><td>${mode}</td><td>${criticality}</td>
                <td class="number">${limitMs == null ? 'none' : `${limitMs} ms`}</td>
                <td class="number">${samples ? `${p99Ms.toFixed(1)} ms` : nothing}</td>
                <td class="number">${samples}</td>
                <td class="number">${mode === 'observe' ? wouldStop : nothing}</td>
                <td>${suggestion ? html`<code>${suggestion}</code>` : html`<span class="quiet">after 1,000 samples</span>`}</td>
            </tr>
        `;
    }

    stop({ at, requestId, code, path }) {
        return html`
            <div class="stop">
                <b>${code}</b> <span class="quiet">at ${new Date(at).toLocaleTimeString()}, request ${requestId}</span>
                ${path.map(hop => this.hop(hop, Math.max(1, path[0].budgetMs)))}
            </div>
        `;
    }

    hop({ service, operation, stage, budgetMs, spentMs }, wholeMs) {
        if (!operation) {
            return html`<div class="hop"><span>${service}</span><span class="quiet">${stage ? `ended in ${stage}` : 'did not answer'}</span></div>`;
        }
        const percent = (part, whole) => Math.min(100, 100 * part / Math.max(1, whole));
        return html`
            <div class="hop">
                <span>${service}/${operation} <span class="quiet">${budgetMs} ms</span></span>
                <div class="bar" style="width: ${percent(budgetMs, wholeMs)}%">
                    ${Object.entries(spentMs).map(([name, millis]) => html`
                        <div class="part" title="${name} ${millis} ms" style="width: ${percent(millis, budgetMs)}%; background: ${COLOURS[name]}">${name} ${millis} ms</div>
                    `)}
                </div>
            </div>
        `;
    }
}

customElements.define('qwc-curfew-operations', QwcCurfewOperations);
