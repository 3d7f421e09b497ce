// The host's side of playing with friends: each seat's link, and requests to undo.

import { $, button, fill, make, swatch, whenChanged } from "./dom.js";
import { command } from "./link.js";
import { _ } from "./words.js";

function presence({ has_come: hasCome, is_away: isAway }) {
  if (!hasCome) return _("Not opened yet");
  return isAway ? _("Away") : _("Connected");
}

function card(invitation, { name, colour }) {
  const { seat, link, code } = invitation;
  const address = make("input", { value: link, readOnly: true, ariaLabel: _("The link for {name}", { name }) });
  address.onfocus = () => address.select();
  return make("details", { className: "invitation", id: `invitation-${seat}`, open: !invitation.has_come },
    make("summary", {}, swatch(colour), ` ${name} `, make("small", {}, presence(invitation))),
    make("img", { src: code, alt: _("The QR code for {name}", { name }) }),
    address,
    button(_("Copy"), () => navigator.clipboard.writeText(link), "link"),
    button(_("Withdraw, and make a new link"), () => command("revoke", { seat }), "link"));
}

function request({ seat }, { name }) {
  return make("div", { className: "note warning" },
    _("{name} asks to take a move back.", { name }), " ",
    button(_("Allow"), () => command("answer", { seat, allow: true }), "primary"), " ",
    button(_("Refuse"), () => command("answer", { seat, allow: false })));
}

export function drawInvitations(invitations, seats) {
  whenChanged("invitations", [invitations, seats], () => {
    const shown = (invitations ?? []).filter(({ seat }) => seats[seat]);
    $("#invitations").hidden = !invitations;
    fill("#invitations", make("h2", {}, _("Invite friends")),
      make("p", { className: "sentence" }, _("Whoever opens a link plays that seat. Any other person’s seat is played here.")),
      shown.map((invitation) => card(invitation, seats[invitation.seat])));
    fill("#requests", shown.filter((it) => it.asks_undo).map((it) => request(it, seats[it.seat])));
  });
}
