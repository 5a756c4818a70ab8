/** Turns files into pictures that the gateway takes. */

/** As much as the default vision model looks at. A phone's photo is then small enough to store and to send again. */
const MAX_SIDE = 2048;

/**
 * What the browser can draw becomes a JPEG. Any other image is left as it is, for the gateway to judge.
 * @param {File} file
 * @returns {Promise<{url: string, drawable: boolean}>} Rejects with words for the user.
 */
export async function readPicture(file) {
  const url = await dataUrl(file);
  try {
    // An <img> shows the part of a cut-off file that it has, but it alone draws SVG.
    const picture = file.type === "image/svg+xml" ? await vectorImage(url) : await createImageBitmap(file);
    return { url: toJpeg(picture, picture.width, picture.height, MAX_SIDE), drawable: true };
  } catch (cause) {
    if (file.type && !file.type.startsWith("image/")) throw new Error("It is not a picture.", { cause });
    return { url, drawable: false };
  }
}

/**
 * A data URL of the source on white, with no more pixels than a square of `maxSide`.
 * @param {CanvasImageSource} source
 * @param {number} width
 * @param {number} height
 * @param {number} maxSide
 */
export function toJpeg(source, width, height, maxSide) {
  // By area, so that a long receipt or screenshot keeps its print legible.
  const scale = Math.min(1, maxSide / Math.sqrt(width * height));
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [width, height].map((side) => Math.max(1, Math.round(side * scale)));
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.fillStyle = "white";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.imageSmoothingQuality = "high";
  pen.drawImage(source, 0, 0, canvas.width, canvas.height);
  const url = canvas.toDataURL("image/jpeg", 0.9);
  if (!url.startsWith("data:image/")) throw new RangeError("The picture is too large for a canvas");
  return url;
}

/**
 * It has no pixels of its own, so it is drawn at the full size.
 * @param {string} url
 */
async function vectorImage(url) {
  const image = Object.assign(new Image(), { src: url });
  await image.decode();
  const scale = MAX_SIDE / Math.max(image.width, image.height);
  return Object.assign(image, { width: image.width * scale, height: image.height * scale });
}

/**
 * @param {File} file
 * @returns {Promise<string>}
 */
function dataUrl(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(new Error("It could not be read.", { cause: reader.error }));
    reader.readAsDataURL(file);
  });
}
