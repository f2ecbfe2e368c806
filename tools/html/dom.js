// The report's data, and the only functions that make elements. A string child always becomes a text node.
const report = JSON.parse(document.getElementById("data").textContent);

function fill(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === "function") element.addEventListener(name, value);
        else if (value || value === 0) element.setAttribute(name, value);
    }
    for (const child of children.flat(Infinity)) {
        if (child || child === 0) element.append(child);
    }
    return element;
}

// As in html("p.note.quiet", { title: "..." }, "text"). The attributes may be left out.
function maker(create) {
    return (selector, ...children) => {
        const [tag, ...classes] = selector.split(".");
        const attributes = children[0]?.constructor === Object ? children.shift() : {};
        return fill(create(tag), { class: classes.join(" ").trim(), ...attributes }, children);
    };
}

const html = maker((tag) => document.createElement(tag));
const svg = maker((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));

function card(title, aside, ...content) {
    return html("section.card", html("header", html("h3", title), html("span", aside)), content);
}

function badge(number) {
    return html(`span.badge.site${Math.min(number, 3)}`, number);
}

function meter(share) {
    return html("span.meter", html("span", { style: `width: ${100 * Math.min(share, 1)}%` }));
}

// A message has code between backquotes, and names its sites as "(1)".
function prose(text, siteCount = 0) {
    return text.split(/(`[^`]*`|(?<!\w)\(\d+\))/).map((part, index) => {
        if (index % 2 === 0) return part;
        const inner = part.slice(1, -1);
        if (part[0] === "`") return html("code", inner);
        return inner >= 1 && inner <= siteCount ? badge(Number(inner)) : part;
    });
}

const sentence = (text) => text.replace(/^[a-z](?=[a-z-]*[ ,])/, (first) => first.toUpperCase());
const hasBit = (mask, bit) => ((mask >>> bit) & 1) === 1;
const figure = (number) => Math.round(number).toLocaleString("en-US");
const brief = (number) =>
    number.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const percent = (share) => `${Math.round(100 * share)}%`;
const counted = (number, one, many = `${one}s`) => `${figure(number)} ${number === 1 ? one : many}`;
const triple = (values) => `(${values.join(",")})`;
const shape = (values) => values.join(" × ").replace(/( × 1)+$/, "");

// Without its parameters. Scopes and template arguments may have parentheses too, as in "scan<(Mode)1>(int)".
function bareName(kernel) {
    const name = kernel.replace(/^void /, "");
    if (!name.endsWith(")")) return name;
    for (let at = name.length - 1, depth = 0; at > 0; at--) {
        depth += (name[at] === ")") - (name[at] === "(");
        if (depth === 0) return name.slice(0, at);
    }
    return name;
}
