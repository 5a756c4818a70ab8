// node kokoro-makers.mjs VOICE FOLDER < sentences.txt, in a folder where kokoro-js is installed.
// Says each line with the makers' own runner into FOLDER/N.wav, and prints the seconds until it had any audio.
import { readFileSync } from "node:fs";
import { KokoroTTS } from "kokoro-js";

const [voice, folder] = process.argv.slice(2);
const model = process.env.KOKORO_MODEL ?? "onnx-community/Kokoro-82M-v1.0-ONNX";
const tts = await KokoroTTS.from_pretrained(model, { dtype: "fp32", device: "cpu" });
await tts.generate("Warming up.", { voice });
for (const [index, sentence] of readFileSync(0, "utf8").trim().split("\n").entries()) {
  const began = performance.now();
  // Its stream() also gives a whole sentence at a time.
  const audio = await tts.generate(sentence, { voice });
  console.log((performance.now() - began) / 1000);
  await audio.save(`${folder}/${index}.wav`);
}
