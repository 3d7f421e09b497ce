// Each frame is [move number, picture, lines about the moves that led to it].
async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

for (const stepper of document.querySelectorAll(".stepper")) {
  unpack(stepper.dataset.frames).then((frames) => {
    const slider = stepper.querySelector("input");
    const show = () => {
      const [move, picture, lines] = frames[slider.valueAsNumber];
      stepper.querySelector(".position").innerHTML = picture;
      stepper.querySelector("output").textContent = lines.join("\n");
      slider.setAttribute("aria-valuetext", `Move ${move}`);
    };
    slider.max = frames.length - 1;
    slider.value = frames.length >> 1;
    slider.addEventListener("input", show);
    for (const button of stepper.querySelectorAll("button")) {
      button.addEventListener("click", () => {
        slider.valueAsNumber += Number(button.dataset.step);
        show();
      });
    }
    stepper.querySelector(".controls").hidden = false;
    show();
  });
}
