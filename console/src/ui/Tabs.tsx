import { useId, type KeyboardEvent, type ReactNode } from "react";
import { useAddress } from "./useAddress.ts";
import "./Tabs.css";

export interface Tab<Id extends string> {
  id: Id;
  label: string;
  count?: number;
}

interface TabsProps<Id extends string> {
  label: string;
  tabs: readonly Tab<Id>[];
  value: Id;
  onChange: (id: Id) => void;
  /** Goes at the end of the row of tabs. */
  extra?: ReactNode;
  /** The content of the chosen tab. */
  children: ReactNode;
}

export function Tabs<Id extends string>({ label, tabs, value, onChange, extra, children }: TabsProps<Id>) {
  const id = useId();
  const chosen = tabs.findIndex((tab) => tab.id === value);

  function move(event: KeyboardEvent<HTMLElement>) {
    const to = { ArrowLeft: chosen - 1, ArrowRight: (chosen + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    const tab = to === undefined ? undefined : tabs.at(to);
    if (!tab) return;
    event.preventDefault();
    onChange(tab.id);
    document.getElementById(id + tab.id)?.focus();
  }

  return (
    <div className="tabs">
      <div className="tabs-bar">
        <div role="tablist" aria-label={label} onKeyDown={move}>
          {tabs.map((tab) => (
            <button
              key={tab.id}
              id={id + tab.id}
              type="button"
              role="tab"
              aria-selected={tab.id === value}
              aria-controls={id}
              tabIndex={tab.id === value ? 0 : -1}
              onClick={() => onChange(tab.id)}
            >
              {tab.label}
              {tab.count ? <span className="tab-count">{tab.count.toLocaleString("en")}</span> : null}
            </button>
          ))}
        </div>
        {extra && <div className="row">{extra}</div>}
      </div>
      <div id={id} role="tabpanel" aria-labelledby={id + value} tabIndex={0}>
        {children}
      </div>
    </div>
  );
}

/** Props for Tabs, of one tab or more, that keep the choice in the address. The first tab stands in for one not on offer. */
export function useTab<const Id extends string>(offered: (Tab<Id> | false)[], key = "tab") {
  const [address, change] = useAddress();
  const tabs = offered.filter((tab) => tab !== false) as [Tab<Id>, ...Tab<Id>[]];
  const { id } = tabs.find((tab) => tab.id === address[key]) ?? tabs[0];
  return { tabs, value: id, onChange: (to: Id) => change({ [key]: to }) };
}
