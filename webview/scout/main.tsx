import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { mount } from '../shared/mount';
import './layout.css';
import './probes.css';
import './baseline.css';
import { Conversation } from './conversation';
import { Results } from './results';
import { SettingsPane } from './settings-pane';
import { useForecast } from './use-forecast';
import { useForm } from './use-form';
import { useScout } from './use-scout';

function Console(): JSX.Element | null {
  const [openId, setOpenId] = useState<string>();
  const link = useScout(openId);
  const form = useForm();
  const forecast = useForecast(link, form);
  const { state, holds } = link;
  const open = state?.attempts.find(({ id }) => id === openId);

  const lastOpened = useRef<string>(undefined);
  useLayoutEffect(() => {
    const id = lastOpened.current;
    lastOpened.current = open?.id;
    if (open || id === undefined) return;
    setOpenId(undefined);
    document.querySelector<HTMLElement>(`[data-id="${CSS.escape(id)}"] .probe-name`)?.focus();
  }, [open?.id]);

  if (!state || !form.loaded) return null;
  const onOpen = (id: string): void => {
    // Claimed before the list is covered, which ends the pointer's hold.
    holds.enter('open', id, null);
    setOpenId(id);
  };
  return (
    <div class="console">
      <SettingsPane form={form} state={state} forecast={forecast} act={link.act} />
      <main>
        <Results
          link={link}
          state={state}
          form={form}
          forecast={forecast.latest}
          covered={!!open}
          onOpen={onOpen}
        />
        {open && <Conversation key={open.id} card={open} link={link} onBack={() => setOpenId(undefined)} />}
      </main>
    </div>
  );
}

mount(<Console />);
