// What the page's scripts share. All markup and every sentence come from the server's templates,
// which translate them and escape a user's text.
export const byId = (id) => document.getElementById(id);

export function say(place, sentence) {
  place.replaceChildren(byId("sentences").content.getElementById(sentence).cloneNode(true));
}

// The address of a request, in the language of the page.
export function address(path, parameters = []) {
  const query = new URLSearchParams(parameters);
  query.set("language", document.documentElement.lang);
  return `${path}?${query}`;
}

// Shows a question or a refusal. A response with any other status is not one of our own pages.
export function showRefusal(place, status, text) {
  if ([413, 422, 503].includes(status)) place.innerHTML = text;
  else say(place, "failed");
}

// Wraps a slow task so that one call runs at a time, and a last call follows any that came
// meanwhile. The task is given a function that says whether its result is already out of date.
export function oneAtATime(task) {
  let running = false;
  let outdated = false;
  return async function run() {
    outdated = true;
    if (running) return;
    running = true;
    try {
      while (outdated) {
        outdated = false;
        await task(() => outdated);
      }
    } finally {
      running = false;
    }
  };
}
