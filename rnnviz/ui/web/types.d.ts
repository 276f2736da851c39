// The types that the scripts share. Only the type checker reads this file.

// What Python and the browser say to each other. The Python class of the same name explains every
// field, and tests/ui/test_board.py holds the two equal.

type Patch = Record<string, unknown>;

interface BoardAttributes {
  set?: Patch;
  choice?: "";
  bind?: string;
  pause?: number;
  keep?: string[];
  stops?: number[];
  commit?: string;
  subject?: string;
  unfolds?: "";
  lazy?: "";
  go?: "";
  copy?: string;
  focus?: string;
  save?: string;
  svg?: string;
  when?: string;
  watched?: "";
  slide?: string;
  turns?: number;
  keeps?: string;
  carrier?: string;
  megabytes?: number;
  spec?: object;
}

interface BoardEvents {
  go?: string;
  oversize?: number;
  upload_failed?: boolean;
  gesture?: string;
  restore?: Restore;
  waiting?: boolean;
  stored?: Record<string, string>;
}

interface KeptSpec {
  storage: "localStorage" | "sessionStorage";
  stored: Record<string, string>;
  unsaved: Record<string, string>;
}

interface BoardPage {
  body: Child[];
  state: Patch;
  lang: string;
  colours: Record<string, [string, string]>;
}

interface Reply extends BoardPage {
  confirmed: [string, number];
  files: Download[];
  parcels: Record<string, object | null>;
}

interface ServedPage extends Reply {
  folder: string;
  tab: string;
  path: string;
  entries: HistoryEntry[];
  poll: number;
  pause: number;
  scroll_key: string;
}

interface HistoryEntry {
  id: string;
  query: string;
  unlinked: Record<string, string>;
  added: boolean;
}

interface Restore {
  path: string;
  keys: Record<string, string>;
}

interface Download {
  id: string;
  name: string;
  data: string;
}

interface Inbox {
  id: string;
  patches: NumberedPatch[];
  tab: string;
  dragging: boolean;
  held: string[];
  at: number;
}

interface NumberedPatch {
  n: number;
  patch: Patch;
}

interface Question {
  keys: Patch;
  inbox: Inbox;
}

interface ExplorerReply extends Reply {
  keys: Patch;
}

interface PackedArray {
  dtype: string;
  bdata: string | ArrayBuffer;
  shape: string;
}

interface CodedArray {
  levels: PackedArray;
  codes: string;
  shape: number[];
}

type Spot = [string, number];

interface ChainRow {
  id: string;
  height: number;
  name?: string;
  gap?: number;
  stretch?: boolean;
}

interface NodeLook {
  width?: number;
  height?: number;
  span?: number;
  padding?: number;
  frame?: string;
  dashed?: boolean;
  round?: number;
  wash?: string;
  fill?: string;
  behind?: boolean;
  text?: string;
  aside?: string;
  formula?: string;
  size?: number;
  bold?: boolean;
  underlined?: boolean;
  optional?: boolean;
  tip?: string;
  ink?: string;
  shades?: ArrayLike<number>;
  share?: number;
  tint?: string;
  badge?: { text: string; role: string };
  chosen?: boolean;
  faint?: boolean;
  set?: Patch;
  cell?: string;
  label?: string;
  classes?: string;
}

interface ChainNode extends NodeLook {
  at: Spot;
}

interface ArrowLook {
  route?: "straight" | "curve" | "arc" | "around" | "loop" | "bracket";
  shift?: number;
  role?: string;
  width?: number;
  dashed?: boolean;
  headless?: boolean;
  faint?: boolean;
  formula?: string;
  text?: string;
  bold?: boolean;
  classes?: string;
}

interface ChainArrow extends ArrowLook {
  start: Spot;
  end: Spot;
}

interface ChainKey {
  text: string;
  role?: string;
  dashed?: boolean;
  ends?: [string, string];
}

interface ChainSpec {
  label: string;
  steps: number;
  rows: ChainRow[];
  nodes?: ChainNode[];
  arrows?: ChainArrow[];
  legend?: ChainKey[];
  title?: string;
  pitch?: number;
  margins?: [number, number];
}

interface Repeat {
  steps: [number, number];
  below: string;
  above: string;
}

interface SumsSpec {
  terms: PackedArray;
  reach: number;
  from_input: string;
  from_memory: string;
  bias: string;
  activation: string;
}

interface DiagramSpec {
  title: string;
  remark: string;
  beside: DiagramSpec | null;
  tokens: string[];
  glosses: string[] | null;
  tags: string[] | null;
  repeat: Repeat | null;
  hidden: number;
  shades: PackedArray;
  numbers: PackedArray;
  inputs: PackedArray;
  sums: SumsSpec | null;
  limit: string;
  brief: boolean;
  log: boolean;
  gated: boolean;
  carries: string[];
  first: number;
  from_zero: boolean;
  window: number;
  results: boolean;
  words: Record<string, string>;
}

interface Bar {
  name: string;
  share: string;
  probability: number;
  target: boolean;
}

interface StepOutput {
  bars: Bar[];
  target: string | null;
  loss: string | null;
  sends: boolean;
}

interface BackpropSpec extends DiagramSpec {
  outputs: StepOutput[];
  sent: number;
  scores: PackedArray;
  above: PackedArray;
  handed: PackedArray;
  gradients: PackedArray;
  fates: string[][][];
  cuts: boolean[][];
  least: number;
}

interface WriterSpec {
  keys: Patch;
  tokens: string[];
  labels: Record<string, string>;
  start: number;
  unknown: number[];
  kept: number;
  ended: boolean;
  length: number;
  resting: number;
  candidates: string[][];
  chances: PackedArray;
  probabilities: PackedArray;
  shades: PackedArray;
  recurrent: boolean;
  genre: string;
  pace: number;
  words: Record<string, string>;
}

// Within the browser.

type Attributes = BoardAttributes & { class?: string; href?: string; [name: string]: unknown };

/** An element as data: its tag, its attributes and its children. */
type Tree = { 0: string; 1: Attributes; 2: Child[] };
type Child = Tree | string;
type Content = Child | false | null | undefined | Content[];

/** What `patch` notes on each node that it makes. */
type Patched = { kind: string; given: Attributes; postponed?: Child[] };
type Control = HTMLInputElement & Patched & { typing?: boolean; shown?: string };

/** Passes a patch on. With a delay, in milliseconds, a later one may take its place. */
type Send = (patch: Patch, delay?: number) => void;

type Colours = Record<string, string>;
type NumberArray = { values: Int8Array | Float64Array; shape: number[] };
type Rectangle = { left: number; top: number; width: number; height: number };
type Point = { x: number; y: number };

/** A script may describe only the steps in sight. */
interface DrawnChain extends ChainSpec {
  inSight?(grid: import("./diagram/layout.js").Grid): Pick<ChainSpec, "nodes" | "arrows">;
}

type WholeDrawing = { width: number; height: number; shapes: Content; title?: string };

/** One cell of the diagram. All count from 0, and direction 1 is backward. */
type Position = { layer: number; direction: number; step: number };

interface DrawnNetwork extends Omit<DiagramSpec, "shades" | "numbers" | "inputs"> {
  shades: NumberArray; // [layers, directions, steps, drawn units]
  numbers: NumberArray; // [layers, directions, steps, printed units]
  inputs: NumberArray; // [steps, features]
  terms: NumberArray | null; // see `SumsSpec`
  layers: number;
  directions: number;
  steps: number;
  recurrent: boolean;
  tokenSize: number;
  textPitch: number; // the room that a step's widest text needs
}

interface Flow extends Pick<BackpropSpec, "outputs" | "sent" | "fates" | "cuts" | "least"> {
  scores: NumberArray; // [steps]
  above: NumberArray; // [layers, steps]
  handed: NumberArray; // [layers, directions, steps, 1]
  gradients: NumberArray; // [layers, directions, steps, printed units]
  barWidth: number; // the room that a bar's widest text needs
}

interface Writing extends Omit<WriterSpec, "chances" | "probabilities" | "shades"> {
  chances: NumberArray; // [steps, bars]
  probabilities: NumberArray; // [steps, bars]
  shades: NumberArray; // [tokens, units]
  steps: number;
}

/** The step whose bars are shown, from 1, and how many steps' tokens are in sight. */
type Cursor = { step: number; written: number };

// Plotly comes as one script, without types.
type PlotlyObject = Record<string, any>;
type PlotlyChart = HTMLDivElement & PlotlyObject;
declare var Plotly: PlotlyObject;

// `rnnviz.explore`

/** What stands around explorer.js. It outlives a frame that the notebook loads again. */
interface ExplorerHost {
  keys: Patch;
  ask(question: Question): Promise<ExplorerReply>;
  isDark(): boolean;
  onTheme?(): void;
}

type WidgetListener = (message: { id: string }, buffers: DataView[]) => void;

/** The part of anywidget's model that we use. */
interface WidgetModel {
  get(name: "waiting"): Record<string, string>;
  get(name: "still"): string;
  send(message: { id: string; question: Question | null }): void;
  on(event: "msg:custom", listener: WidgetListener): void;
  off(event: "msg:custom", listener: WidgetListener): void;
}

/** Only Chromium has the keyboard lock. */
interface Navigator {
  keyboard?: { lock(keys: string[]): Promise<void> };
}
