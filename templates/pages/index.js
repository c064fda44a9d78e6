// Only the browser knows where the folder is served from.
const index = new URL("simple/", location.href);
index.username = index.password = "";
const word = /^[\w:/.%-]+$/.test(index.href) ? index.href : `'${index.href.replaceAll("'", "%27")}'`;
for (const place of document.querySelectorAll(".url")) place.textContent = word;

for (const button of document.querySelectorAll("button")) {
  button.hidden = false;
  button.onclick = () => {
    // navigator.clipboard is missing over plain HTTP, which an internal index may well use.
    getSelection().selectAllChildren(button.previousElementSibling);
    if (!document.execCommand("copy")) return;
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  };
}
