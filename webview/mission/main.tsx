import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { MissionPage } from '../../src/views/pages/wire';
import { Banner } from '../shared/controls';
import { messageOf } from '../shared/errors';
import { mount } from '../shared/mount';
import { type Scroll, useKeptScroll } from '../shared/use-kept-scroll';
import { useLive } from '../shared/use-live';
import { Changes, Incoming } from './changes';
import { Conversation } from './conversation';
import { Gates, Requests } from './gates';
import { Header } from './header';
import { host, type Run } from './host';
import { PullRequest } from './pull-request';
import { History, Logs, Reviews } from './records';
import { Brief, Report, Tasks } from './work';
import './mission.css';

const ENTRIES_AT_A_TIME = 200;

function Mission({ page, error }: { page: MissionPage; error?: string }): JSX.Element {
  const { target, tips, scopeRequest, agent } = page;
  const [entries, setEntries] = useState(ENTRIES_AT_A_TIME);
  const [failure, setFailure] = useState<string>();

  const output = useLive({ host, event: 'output', ask: () => host.request('output', { entries }) }, [
    agent,
    entries,
  ]);
  const savedScroll = (): Scroll | undefined => {
    const { target: saved, scroll } = host.saved ?? {};
    return saved?.checkout === target.checkout && saved?.missionId === target.missionId ? scroll : undefined;
  };
  useEffect(() => host.save({ target: { ...target, agent }, scroll: savedScroll() }), [agent]);
  const details = useKeptScroll<HTMLDivElement>(savedScroll, (scroll) =>
    host.save({ target, ...host.saved, scroll }),
  );

  const attempt = (request: Promise<void>): void => {
    setFailure(undefined);
    request.catch((reason: unknown) => setFailure(messageOf(reason)));
  };
  const run: Run = (name, within) =>
    attempt(host.request('run', { name, target: { ...target, tips, scopeRequest, ...within } }));
  const trouble = error ?? output.error;
  const parts = { page, run };
  return (
    <main class="mission">
      <Header {...parts} onMore={() => attempt(host.request('more', { ...target, tips }))} />
      <div class="panes">
        <div class="details" ref={details}>
          {trouble && <Banner kind="error">{trouble}</Banner>}
          {failure && (
            <Banner kind="error" onDismiss={() => setFailure(undefined)}>
              {failure}
            </Banner>
          )}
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
          onEarlier={() => setEntries(entries + ENTRIES_AT_A_TIME)}
        />
      </div>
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
