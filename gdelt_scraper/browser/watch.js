// Runs before a page's own scripts. `__glance()` then says how much text the page has, and what could still add to it.
(() => {
  // Its requests would pass none of our checks, and would carry the browser's own agent.
  delete window.SharedWorker;

  // Each timer's due time, if it is for work that has not run before. Polling and animation are only noise.
  const timers = new Map(), done = new Set();
  let hasChannel = false;
  const kinds = [
    ["setTimeout", "clearTimeout"], ["setInterval", "clearInterval"],
    ["requestAnimationFrame", "cancelAnimationFrame"], ["requestIdleCallback", "cancelIdleCallback"],
  ];
  for (const [set, clear] of kinds) {
    const start = window[set], stop = window[clear], kind = set.startsWith("set") ? "timer" : set;
    window[set] = (work, ...rest) => {
      const delay = Number(rest[0]) || 0, name = delay + String(work).slice(0, 200);
      const run = function (...args) {
        done.add(name);
        set == "setInterval" ? timers.set(kind + id, null) : timers.delete(kind + id);
        return typeof work == "function" ? work.apply(this, args) : window.eval(work);
      };
      const id = start.call(window, run, ...rest);
      timers.set(kind + id, done.has(name) ? null : performance.now() + delay);
      return id;
    };
    window[clear] = id => { timers.delete(kind + id); stop.call(window, id); };
  }
  for (const name of ["WebSocket", "Worker"]) {
    window[name] = new Proxy(window[name], {construct: (...args) => (hasChannel = true, Reflect.construct(...args))});
  }

  const FURNITURE = `a, nav, header, footer, aside, button, select, script, style, noscript, dialog, [role=navigation],
    [role=dialog], [id*=cookie i], [id*=consent i]`;
  const INLINE = /^(B|I|U|EM|STRONG|SPAN|FONT|MARK|SMALL|SUB|SUP)$/;
  const PLACEHOLDER = /\b(loading|please wait|a moment|checking|verifying|redirect)|(\.\.\.|…)$/i;
  const MOVES_ON = /\.reload\(|location(\.href)?\s*=[^=]|location\.(replace|assign)\(|\.submit\(/;
  // In UTF-8, so that a line of Chinese counts for as much as it says.
  const SHORTEST_SENTENCE_BYTES = 40, LONGEST_PLACEHOLDER = 200;

  const blocksOfText = () => {
    const blocks = new Map(), roots = [document.body];
    const filter = node => node.matches?.(FURNITURE) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_ACCEPT;
    const around = node => node.parentElement ?? node.parentNode.host;
    for (const root of roots) {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT, filter);
      for (let node; (node = walker.nextNode());) {
        if (node.shadowRoot) roots.push(node.shadowRoot);
        if (node.nodeType != Node.TEXT_NODE || !node.data.trim() || !around(node).checkVisibility()) continue;
        let block = around(node);
        while (INLINE.test(block.tagName)) block = around(block);
        blocks.set(block, (blocks.get(block) ?? "") + node.data);
      }
    }
    return [...blocks.values()].map(text => text.replace(/\s+/g, " ").trim());
  };

  const glance = () => {
    const blocks = document.body ? blocksOfText() : [], encoder = new TextEncoder();
    const isPlaceholder = text => text.length < LONGEST_PLACEHOLDER && PLACEHOLDER.test(text);
    const sizes = blocks.filter(text => !isPlaceholder(text)).map(text => encoder.encode(text).length);
    const dueTimes = [...timers.values()].filter(due => due !== null);
    return {
      stage: document.readyState,
      prose_bytes: sizes.filter(size => size >= SHORTEST_SENTENCE_BYTES).reduce((sum, size) => sum + size, 0),
      is_blank: !blocks.length,
      promises_more: blocks.some(isPlaceholder) || [...document.scripts].some(script => MOVES_ON.test(script.text)),
      is_busy: timers.size > 0 || hasChannel || window.frames.length > 0,
      next_timer: dueTimes.length ? (Math.min(...dueTimes) - performance.now()) / 1000 : null,
      refresh: document.querySelector("meta[http-equiv=refresh i]")?.content ?? "",
    };
  };

  // A page's saved source leaves out shadow roots, so each is copied into its host as a template that declares it.
  const declareShadowRoots = (within = document) => {
    for (const host of within.querySelectorAll("*")) {
      if (!host.shadowRoot) continue;
      declareShadowRoots(host.shadowRoot);
      const template = document.createElement("template"), inert = template.content.ownerDocument;
      template.setAttribute("shadowrootmode", "open");
      for (const child of host.shadowRoot.childNodes) template.content.append(inert.importNode(child, true));
      host.prepend(template);
    }
  };
  Object.defineProperty(window, "__glance", {value: glance});
  Object.defineProperty(window, "__declareShadowRoots", {value: declareShadowRoots});
})();
