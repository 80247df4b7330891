// The video, with its controls. A format that the browser cannot play waits for its proxy.
import { playable, url } from "./api.js";
import { iconButton, select, toggleButton } from "./controls.js";
import { clamp, fill, h, setText } from "./dom.js";
import { clock } from "./format.js";
import { icon } from "./icons.js";
import { failed, loading } from "./states.js";

export const SPEEDS = [0.25, 0.5, 1, 1.5, 2, 4, 8];

export class Player {
  #watchers = [];
  #frame = 0;
  #hasFailed = false;

  constructor(item, signal, time = 0) {
    Object.assign(this, { item, signal, duration: item.duration ?? 0, time });
    this.video = h("video", { playsinline: true, onclick: this.toggle });
    this.video.muted = true;
    this.cover = h("div", { class: "cover" });
    this.overlay = h("div", { class: "overlay" });
    this.extras = h("div", { class: "extras" });
    this.picture = h("div", { class: "picture" }, this.video, this.overlay);
    this.screen = h("div", { class: "screen" }, this.picture, this.cover);
    this.element = h("section", { class: "player" }, this.screen, this.#transport());
    this.ready = new Promise((resolve) => this.video.addEventListener("loadeddata", resolve));
    this.#listen();
    this.#load();
  }

  #transport() {
    const { video } = this;
    const play = iconButton("play", "Play or pause", this.toggle);
    video.onplay = video.onpause = () => {
      fill(play, icon(video.paused ? "play" : "pause"));
      this.#tick();
    };
    const now = h("b");
    this.watch((time) => setText(now, clock(time)));
    const speeds = select("speed", SPEEDS.map((each) => [each, `${each}×`]), 1, { "aria-label": "Speed" });
    speeds.onchange = () => (video.playbackRate = speeds.value);
    video.onratechange = () => (speeds.value = video.playbackRate);
    return h("div", { class: "transport" },
      iconButton("back", "Back 5 s", () => this.skip(-5)),
      play,
      iconButton("forward", "Forward 5 s", () => this.skip(5)),
      h("time", {}, now, ` / ${clock(this.duration)}`),
      this.extras,
      speeds,
      toggleButton("sound", "Sound", (isOn) => (video.muted = !isOn)),
      iconButton("expand", "Full screen", () => this.screen.requestFullscreen()));
  }

  #listen() {
    const { video } = this;
    video.ontimeupdate = () => this.#tick();
    video.onloadedmetadata = () => {
      if (!video.videoWidth) return this.#recover(); // Only its sound can be played.
      this.picture.style.setProperty("--shape", video.videoWidth / video.videoHeight);
      video.currentTime = this.time;
    };
    video.onloadeddata = () => video.videoWidth && fill(this.cover);
    video.onerror = () => this.#recover();
    this.signal.addEventListener("abort", () => {
      // Or it would keep its connection after the page is left.
      video.removeAttribute("src");
      video.load();
    });
  }

  watch(watcher) {
    this.#watchers.push(watcher);
    watcher(this.time);
  }

  seek = (time) => {
    this.#announce(clamp(time, 0, this.duration));
    if (this.video.readyState) this.video.currentTime = this.time;
  };

  skip = (seconds) => this.seek(this.time + seconds);

  toggle = () => (this.video.paused ? this.video.readyState && this.video.play() : this.video.pause());

  #announce(time) {
    this.time = time;
    for (const watcher of this.#watchers) watcher(time);
  }

  #tick() {
    cancelAnimationFrame(this.#frame);
    if (!this.video.readyState || this.video.error) return;
    this.#announce(this.video.currentTime);
    if (!this.video.paused) this.#frame = requestAnimationFrame(() => this.#tick());
  }

  #fail(error) {
    fill(this.cover, failed(error, () => this.#load()));
  }

  /** Browsers differ in what they play, and give up at a damaged frame, so a failure is first met with a proxy. */
  #recover() {
    if (this.video.error?.code === MediaError.MEDIA_ERR_NETWORK) {
      return this.#fail(new Error("the recording could not be read. Is its drive connected?"));
    }
    if (this.#hasFailed) return this.#fail(new Error("this browser cannot play the recording"));
    this.#hasFailed = true;
    this.#load();
  }

  async #load() {
    fill(this.cover, loading("Loading the recording"));
    try {
      await playable(this.item, (text) => fill(this.cover.querySelector("p"), text), this.signal, this.#hasFailed);
      if (!this.signal.aborted) this.video.src = url(`cases/${this.item.id}/video`);
    } catch (error) {
      this.#fail(error);
    }
  }
}
