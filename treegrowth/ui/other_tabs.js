// Each tab tells the browser's other tabs its turn. One from an earlier turn reloads, and so shows nothing private.
window.tabs ??= new BroadcastChannel("treegrowth");
window.tabs.onmessage = ({ data }) => data > window.turn && location.reload();
window.tabs.postMessage(window.turn);
