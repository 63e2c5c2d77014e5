// Finds a word's nearest neighbours, or solves `king - man + woman`, among the vectors in the page.
(() => {
  const input = document.getElementById("search");
  if (!input) return;
  const output = document.getElementById("neighbours");
  const { terms, dim, bytes } = JSON.parse(document.getElementById("search-data").textContent);
  const matrix = Int8Array.from(atob(bytes), (letter) => letter.charCodeAt(0));
  const rowOf = new Map(terms.map((term, row) => [term, row]));
  const vector = (row) => matrix.subarray(row * dim, (row + 1) * dim);
  const dot = (a, b) => {
    let sum = 0;
    for (let i = 0; i < dim; i++) sum += a[i] * b[i];
    return sum;
  };
  const norms = terms.map((_, row) => Math.sqrt(dot(vector(row), vector(row))) || 1);
  const find = (word) => rowOf.get(word) ?? rowOf.get(word.toLowerCase());

  function offer(row, similarity) {
    const button = document.createElement("button");
    button.append(Object.assign(document.createElement("bdi"), { textContent: terms[row] }));
    if (similarity !== undefined) {
      button.append(Object.assign(document.createElement("small"), { textContent: similarity.toFixed(2) }));
    }
    button.addEventListener("click", () => {
      input.value = terms[row];
      search();
    });
    return button;
  }

  function search() {
    const query = input.value.normalize("NFC").trim();
    if (!query) return output.replaceChildren();
    const parts = find(query) === undefined ? ["+", ...query.split(/\s+([-+−])\s+/)] : ["+", query];
    const words = parts.flatMap((sign, at) => (at % 2 ? [] : [[sign === "+" ? 1 : -1, parts[at + 1]]]));
    const unknown = words.find(([, word]) => find(word) === undefined)?.[1];
    if (unknown !== undefined) {
      // The page may hold stems, which a whole word starts with.
      const typed = unknown.toLowerCase();
      const like = (term) => term.startsWith(typed) || (term.length > 3 && typed.startsWith(term));
      const rows = [...terms.keys()].filter((row) => like(terms[row].toLowerCase())).slice(0, 8);
      const message = `“${unknown}” is not among the words in this page. ${rows.length ? "Try: " : ""}`;
      return output.replaceChildren(message, ...rows.map((row) => offer(row)));
    }
    const target = new Float64Array(dim);
    const given = words.map(([, word]) => find(word));
    given.forEach((row, at) => vector(row).forEach((value, i) => (target[i] += (words[at][0] * value) / norms[row])));
    const length = Math.sqrt(dot(target, target)) || 1;
    const cosines = terms.map((_, row) => dot(target, vector(row)) / norms[row] / length);
    const rows = [...terms.keys()].filter((row) => !given.includes(row));
    rows.sort((a, b) => cosines[b] - cosines[a]);
    output.replaceChildren(...rows.slice(0, 12).map((row) => offer(row, cosines[row])));
  }

  input.addEventListener("input", search);
  search();
})();
