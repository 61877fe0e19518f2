// Draws a dashboard with Grafana's own components. test/support/grafana-page.js bundles this and calls it.
import { dateTime, formattedValueToString, ThemeContext } from '@grafana/data';
import { BigValue, GlobalStyles, PanelChrome, PortalContainer, TimeSeries, VizRepeater } from '@grafana/ui';
import { TableNG } from '@grafana/ui/unstable';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import 'uplot/dist/uPlot.min.css';
import { dataOf, figuresOf, interpolatorOf, theme } from './data.js';

const [COLUMNS, ROW_HEIGHT, GAP] = [24, 30, 8];
const MOST_ROWS = 30;

function Table({ panel, frames, size }) {
  // Columns beyond the panel's edge must be there to be measured. So then is every row, which is slow without pages.
  const paging = frames[0].length > MOST_ROWS && { enablePagination: true };
  return (
    <TableNG
      data={frames[0]}
      sortBy={panel.options.sortBy}
      enableVirtualization={false}
      {...paging}
      {...size}
    />
  );
}

function Stat({ panel, frames, size }) {
  const { textMode, colorMode, graphMode, wideLayout } = panel.options;
  const figure = ({ value, width, height, count }) => (
    <BigValue
      disableWideLayout={!wideLayout}
      value={value.display}
      {...{ theme, width, height, count, textMode, colorMode, graphMode }}
    />
  );
  const getValues = () => figuresOf(panel, frames);
  return (
    <VizRepeater
      getValues={getValues}
      renderValue={figure}
      source={frames}
      renderCounter={0}
      orientation="auto"
      autoGrid
      {...size}
    />
  );
}

function Graph({ panel: { options }, frames, size, view }) {
  const range = { from: dateTime(view.from), to: dateTime(view.to) };
  return (
    <TimeSeries
      frames={frames}
      timeRange={{ ...range, raw: range }}
      timeZone="utc"
      legend={options.legend}
      options={options}
      {...size}
    />
  );
}

const KINDS = { table: Table, stat: Stat, timeseries: Graph };

function Panel({ panel, frames, view }) {
  const { x, y, w, h } = panel.gridPos;
  const step = (innerWidth - GAP) / COLUMNS;
  const [width, height] = [Math.floor(w * step - GAP), h * (ROW_HEIGHT + GAP) - GAP];
  const style = {
    position: 'absolute',
    left: GAP + x * step,
    top: GAP + y * (ROW_HEIGHT + GAP),
    width,
    height,
  };
  if (panel.type === 'row') return <h5 style={{ ...style, padding: 4 }}>{panel.title}</h5>;
  const Kind = KINDS[panel.type];
  const content = (innerWidth, innerHeight) =>
    frames.some(({ length }) => length > 0) ? (
      <Kind {...{ panel, frames, view }} size={{ width: innerWidth, height: innerHeight }} />
    ) : (
      'No data'
    );
  return (
    <div style={style} data-panel={panel.title}>
      <PanelChrome
        title={panel.title}
        padding={panel.type === 'table' ? 'none' : 'md'}
        {...{ width, height }}
      >
        {content}
      </PanelChrome>
    </div>
  );
}

/** Whether the text in an element is cut, by its own box or by its cell's. */
function isClipped(element) {
  const text = document.createRange();
  text.selectNodeContents(element);
  const inner = text.getBoundingClientRect();
  return [element, element.closest('.rdg-cell')].some((box) => {
    const outer = box.getBoundingClientRect();
    return inner.left < outer.left - 0.5 || inner.right > outer.right + 0.5;
  });
}

function columnsOf(grid) {
  return [...grid.querySelectorAll('[role=columnheader]')].map((header) => {
    const label = header.querySelector('button[title]');
    const cells = [...grid.querySelectorAll(`[role=gridcell][aria-colindex="${header.ariaColIndex}"]`)];
    return {
      heading: label.title,
      isClipped: isClipped(label),
      cells: cells.map((cell) => ({
        text: cell.textContent,
        isClipped: cell.textContent !== '' && isClipped(cell),
        href: cell.querySelector('a[href]')?.getAttribute('href'),
      })),
    };
  });
}

const root = createRoot(document.querySelector('main'));

window.grafana = {
  interpolate: (text, view) => interpolatorOf(view)(text),

  /** A table's rows by their headings, and the addresses of all its links. */
  async table(panel, answers, view) {
    const [{ fields, length } = { length: 0 }] = await dataOf(panel, answers, view);
    const rows = Array.from({ length }, (_, index) => index);
    return {
      rows: rows.map((row) =>
        Object.fromEntries(fields.map(({ state, values }) => [state.displayName, values[row] ?? undefined])),
      ),
      links: rows.flatMap((valueRowIndex) =>
        fields
          // An empty cell has no text to click.
          .filter(({ values }) => (values[valueRowIndex] ?? '') !== '')
          .flatMap((field) => field.getLinks({ valueRowIndex }).map(({ href }) => href)),
      ),
    };
  },

  async figures(panel, answers, view) {
    return figuresOf(panel, await dataOf(panel, answers, view)).map(({ name, display }) => ({
      name: display.title ?? name,
      value: display.numeric,
      text: formattedValueToString(display),
    }));
  },

  async draw(panels, answers, view) {
    const data = await Promise.all(
      panels.map((panel, index) => panel.targets && dataOf(panel, answers[index], view)),
    );
    flushSync(() => root.render(null));
    flushSync(() =>
      root.render(
        <ThemeContext.Provider value={theme}>
          <GlobalStyles />
          <PortalContainer />
          {panels.map((panel, index) => (
            <Panel key={panel.id} panel={panel} frames={data[index]} view={view} />
          ))}
        </ThemeContext.Provider>,
      ),
    );
    await Promise.all([400, 500].map((weight) => document.fonts.load(`${weight} 14px Inter`)));
  },

  /** What is on the screen, by the title of each panel. */
  read() {
    return Object.fromEntries(
      [...document.querySelectorAll('[data-panel]')].map((panel) => {
        const grid = panel.querySelector('[role=grid]');
        return [
          panel.dataset.panel,
          {
            text: panel.textContent,
            hasPlot: panel.querySelector('canvas') !== null,
            columns: grid && columnsOf(grid),
            overflow: grid && grid.scrollWidth - grid.clientWidth,
          },
        ];
      }),
    );
  },
};
