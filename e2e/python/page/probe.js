// Runs before the page, to steady its sessions and to let a test see and steer its devices.

window.probe = { sessions: [], tracks: [], gains: [], permission: null, voice: null };

// Makes replies repeat, and keeps a gap in the microphone of a busy machine from ending a turn.
const STEADY = { temperature: 0, seed: 1, turn_detection: { silence_duration_ms: 1500 } };

WebSocket = class extends WebSocket {
  #record = { url: this.url, sent: [], received: [], closeCode: null };

  constructor(...args) {
    super(...args);
    probe.sessions.push(this.#record);
    this.addEventListener("close", ({ code }) => (this.#record.closeCode = code));
    this.addEventListener("message", ({ data }) => {
      const event = JSON.parse(data);
      if (!event.type.endsWith("audio.delta")) this.#record.received.push(event);
    });
  }

  send(text) {
    const event = JSON.parse(text);
    if (!this.#record.sent.length) Object.assign(event.session, STEADY);
    if (!event.audio) this.#record.sent.push(event);
    super.send(JSON.stringify(event));
  }
};

GainNode = class extends GainNode {
  constructor(...args) {
    super(...args);
    probe.gains.push(this.gain);
  }
};

const getUserMedia = navigator.mediaDevices?.getUserMedia.bind(navigator.mediaDevices);
if (getUserMedia) {
  navigator.mediaDevices.getUserMedia = async (constraints) => {
    await probe.permission?.promise;
    const stream = constraints.audio && probe.voice ? probe.voice.stream.clone() : await getUserMedia(constraints);
    probe.tracks.push(...stream.getTracks());
    return stream;
  };
}

/** Presses Talk and says `opening`, then `filler` until `conclude` is called, then `closing`, and presses Talk again. */
probe.ramble = async (opening, filler, closing) => {
  const context = new AudioContext();
  const decode = (base64) => context.decodeAudioData(Uint8Array.fromBase64(base64).buffer);
  const sounds = await Promise.all([opening, filler, closing].map(decode));
  const play = (buffer) => {
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(probe.voice);
    source.start();
    return new Promise((resolve) => (source.onended = resolve));
  };
  probe.voice = new MediaStreamAudioDestinationNode(context);
  const talk = document.getElementById("talk");
  talk.click();
  await probe.until(() => talk.ariaPressed === "true");
  let goesOn = true;
  const speech = (async () => {
    await play(sounds[0]);
    while (goesOn) await play(sounds[1]);
    await play(sounds[2]);
    talk.click();
  })();
  probe.conclude = () => ((goesOn = false), speech);
};

probe.until = (condition) =>
  new Promise((resolve, reject) => {
    const timer = setInterval(() => condition() && resolve(clearInterval(timer)), 20);
    setTimeout(() => reject(new Error(`Never true: ${condition}`)), 60_000);
  });
