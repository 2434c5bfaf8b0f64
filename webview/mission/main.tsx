import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { MissionPage } from '../../src/views/pages/wire';
import { Banner } from '../shared/controls';
import { messageOf } from '../shared/errors';
import { FileLinks, type Place } from '../shared/file-links';
import { mount } from '../shared/mount';
import { useKeptScroll } from '../shared/use-kept-scroll';
import { useLive } from '../shared/use-live';
import { Changes, Incoming } from './changes';
import { Conversation } from './conversation';
import { Gates, Requests } from './gates';
import { Header } from './header';
import { host, keep, keptFor, readingOf, type Run } from './host';
import { likeliestPane, PaneSwitch } from './pane-switch';
import { PullRequest } from './pull-request';
import { History, Logs, Reviews } from './records';
import { useOutput } from './use-output';
import { Brief, Report, Tasks } from './work';
import './mission.css';

function Mission({ page, error }: { page: MissionPage; error?: string }): JSX.Element {
  const { target, tips, scopeRequest, agent } = page;
  const [failure, setFailure] = useState<string>();
  // It is chosen once, so that the page never turns by itself while it is being read.
  const [chosenPane, setPane] = useState(keptFor(target).pane ?? likeliestPane(page));
  const pane = agent ? chosenPane : 'details';
  const output = useOutput(agent, readingOf(target, agent)?.place?.id);
  useEffect(() => keep(target, { target: { ...target, agent }, pane: chosenPane }), [agent, chosenPane]);
  const details = useKeptScroll<HTMLDivElement>(
    () => keptFor(target).scroll,
    (scroll) => keep(target, { scroll }),
  );

  const attempt = (request: Promise<void>): void => {
    setFailure(undefined);
    request.catch((reason: unknown) => setFailure(messageOf(reason)));
  };
  const run: Run = (name, within) =>
    attempt(host.request('run', { name, target: { ...target, tips, scopeRequest, ...within } }));
  const paths = page.files.map(({ path }) => path);
  const files = useMemo(
    () => ({
      known: new Set(paths),
      open: (place: Place) => attempt(host.request('openFile', { target, ...place })),
    }),
    [paths.join('\0')],
  );
  const trouble = error ?? output.error;
  const parts = { page, run };
  return (
    <main class="mission">
      <Header {...parts} onMore={() => attempt(host.request('more', { ...target, tips }))} />
      {trouble && <Banner kind="error">{trouble}</Banner>}
      {failure && (
        <Banner kind="error" onDismiss={() => setFailure(undefined)}>
          {failure}
        </Banner>
      )}
      {agent && <PaneSwitch pane={pane} needsYou={page.needsYou} onChoose={setPane} />}
      <FileLinks.Provider value={files}>
        <div class={`panes shows-${pane}`}>
          <div class="details" ref={details}>
            <Requests {...parts} />
            <PullRequest {...parts} />
            <Report {...parts} />
            <Gates {...parts} />
            <Tasks {...parts} />
            <Changes {...parts} />
            <Incoming {...parts} />
            <Reviews {...parts} />
            <Brief {...parts} />
            <Logs logs={output.value?.logs ?? {}} run={run} />
            <History {...parts} />
          </div>
          <Conversation
            {...parts}
            output={output.value?.agent === agent ? output.value : undefined}
            onEarlier={output.showEarlier}
          />
        </div>
      </FileLinks.Provider>
    </main>
  );
}

function Page(): JSX.Element {
  const { value: page, error } = useLive({ host, event: 'state', ask: () => host.request('mission') });
  if (page) return <Mission key={JSON.stringify(page.target)} page={page} error={error} />;
  return <main class="details">{error && <Banner kind="error">{error}</Banner>}</main>;
}

/** The last mission's buttons must not stay in reach while the next one loads, or fails to. */
function Tab(): JSX.Element {
  const [turns, setTurns] = useState(0);
  useEffect(() => host.onEvent((event) => event === 'turned' && setTurns((count) => count + 1)), []);
  return <Page key={turns} />;
}

mount(<Tab />);
