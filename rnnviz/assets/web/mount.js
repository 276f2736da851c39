// The Streamlit component. It travels with every update, so it only fetches the real code and hands over.
export default async function mount({ parentElement, data, setStateValue }) {
  const page = JSON.parse(new TextDecoder().decode(data));
  const folder = new URL(`${page.folder}/`, document.baseURI);
  const { show } = await import(new URL("host.js", folder));
  await show(parentElement, page, (inbox) => setStateValue("inbox", inbox));
}
