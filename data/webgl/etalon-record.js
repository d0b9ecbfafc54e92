// Records the full-screen draws of a WebGL frame, for `etalon import`. Load it before the page's own scripts:
// WebGL cannot be asked for a texture's size or format, so those are noted as they are made.
//
//     const capture = await etalon.record(() => composer.render());   // a Blob
//     etalon.save(capture, "frame.etcap");
//
// docs/captures.md describes the file.
(() => {
"use strict";
if (globalThis.etalon?.record || !globalThis.WebGLRenderingContext)
    return;
const GL = WebGL2RenderingContext;
const MAX_VERTICES = 6;
const MAX_SMALL_BUFFER_BYTES = 4096;

// Why a draw is listed and not recorded.
class Skip extends Error {}

function need(condition, reason) {
    if (!condition)
        throw new Skip(reason);
}

// Formats. A texel is read as four 32-bit words: the bits of floats, unless the format holds integers.

const floatView = new Float32Array(1), bitsView = new Uint32Array(floatView.buffer);

function toFloat(bits) {
    bitsView[0] = bits;
    return floatView[0];
}

// The value is one that a half holds, so nothing is rounded.
function toHalf(bits) {
    const size = Math.abs(toFloat(bits)), sign = bits >>> 16 & 0x8000;
    if (!(size < 65536))
        return sign | (Number.isNaN(size) ? 0x7e00 : 0x7c00);
    return sign | (size < 2 ** -14 ? size * 2 ** 24 : ((bits & 0x7fffffff) >>> 13) - (112 << 10));
}

const toCode = top => bits => Math.round(toFloat(bits) * top);

function toSrgbCode(bits, channel) {
    const x = toFloat(bits);
    const encoded = x <= 0.0031308 ? 12.92 * x : 1.055 * x ** (1 / 2.4) - 0.055;
    return Math.round(255 * (channel === 3 ? x : encoded));
}

// `prefix` is that of the sampler's type in GLSL.
function plainFormat(name, channels, Type, encode) {
    const pack = words => {
        const packed = new Type(words.length / 4 * channels);
        for (let from = 0, to = 0; to < packed.length; from += 4)
            for (let channel = 0; channel < channels; channel++)
                packed[to++] = encode(words[from + channel], channel);
        return packed;
    };
    return {name, pack, prefix: name.endsWith("ui") ? "u" : name.endsWith("i") ? "i" : ""};
}

function packedFormat(name, encode) {
    const pack = words => new Uint32Array(words.length / 4).map(
        (_, i) => encode(words[4 * i], words[4 * i + 1], words[4 * i + 2], words[4 * i + 3]));
    return {name, pack, prefix: ""};
}

const formats = new Map();
const same = bits => bits;
["R", "RG", "RGB", "RGBA"].forEach((channels, i) => {
    const name = channels.toLowerCase();
    formats.set(GL[channels + "8"], plainFormat(name + "8", i + 1, Uint8Array, toCode(255)));
    formats.set(GL[channels + "16F"], plainFormat(name + "16f", i + 1, Uint16Array, toHalf));
    formats.set(GL[channels + "32F"], plainFormat(name + "32f", i + 1, Uint32Array, same));
    formats.set(GL[channels + "8_SNORM"], i < 2 ? plainFormat(name + "8_snorm", i + 1, Int8Array, toCode(127))
                                                : plainFormat("rgba8_snorm", 4, Int8Array, toCode(127)));
    for (const Type of [Uint8Array, Uint16Array, Uint32Array])
        for (const suffix of ["UI", "I"].map(sign => 8 * Type.BYTES_PER_ELEMENT + sign))
            formats.set(GL[channels + suffix], plainFormat((i === 2 ? "rgba" : name) + suffix.toLowerCase(),
                                                           i === 2 ? 4 : i + 1, Type, same));
});
for (const format of [GL.SRGB8, GL.SRGB8_ALPHA8, 0x8c40, 0x8c42]) // the last two are EXT_sRGB's
    formats.set(format, plainFormat("rgba8_srgb", 4, Uint8Array, toSrgbCode));
formats.set(GL.RGB10_A2, packedFormat("rgb10a2", (r, g, b, a) =>
    toCode(1023)(r) | toCode(1023)(g) << 10 | toCode(1023)(b) << 20 | toCode(3)(a) << 30));
formats.set(GL.R11F_G11F_B10F, packedFormat("r11g11b10f", (r, g, b) =>
    toHalf(r) >> 4 | toHalf(g) >> 4 << 11 | toHalf(b) >> 5 << 22));

// A driver may keep depth in more bits than it was asked for, so depth is stored as the floats that it gives.
const depthFormats = [GL.DEPTH_COMPONENT, GL.DEPTH_STENCIL, GL.DEPTH_COMPONENT16, GL.DEPTH_COMPONENT24,
                      GL.DEPTH_COMPONENT32F, GL.DEPTH24_STENCIL8, GL.DEPTH32F_STENCIL8];

function sizedFormat(format, type) {
    const bits = {[GL.UNSIGNED_BYTE]: "8", [GL.FLOAT]: "32F", [GL.HALF_FLOAT]: "16F", 0x8d61: "16F"}[type];
    const isUnsized = [GL.RGB, GL.RGBA, GL.ALPHA, GL.LUMINANCE, GL.LUMINANCE_ALPHA].includes(format);
    return isUnsized && bits ? GL[(format === GL.RGB ? "RGB" : "RGBA") + bits] : format;
}

// What is noted all the time.

const shapes = new WeakMap();       // of a texture: {format, width, height} for each level
const sources = new WeakMap();      // of a program, as it was linked
const smallBuffers = new WeakMap(); // WebGL 1 cannot read a buffer back
let recording = null;
let isBusy = false; // the calls are the recorder's own

function wrap(owner, name, wrapper) {
    const original = owner?.[name];
    if (original)
        owner[name] = function (...values) {
            const call = () => original.apply(this, values);
            return isBusy ? call() : wrapper(this, call, ...values);
        };
}

function after(owner, name, note) {
    wrap(owner, name, (gl, call, ...values) => {
        const result = call();
        note(gl, ...values);
        return result;
    });
}

function boundShapes(gl, target) {
    const texture = target === GL.TEXTURE_2D && gl.getParameter(GL.TEXTURE_BINDING_2D);
    if (texture && !shapes.has(texture))
        shapes.set(texture, []);
    return texture ? shapes.get(texture) : [];
}

function noteChain(levels, first, count) {
    for (let level = first + 1; level < first + count; level++) {
        const above = levels[level - 1];
        if (!above || Math.max(above.width, above.height) === 1)
            break;
        levels[level] = {...above, width: above.width >> 1 || 1, height: above.height >> 1 || 1};
    }
}

function bytesOf(data) {
    return ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
                                    : new Uint8Array(data);
}

function boundBuffer(gl, target) {
    const isArray = target === GL.ARRAY_BUFFER;
    return gl.getParameter(isArray ? GL.ARRAY_BUFFER_BINDING : GL.ELEMENT_ARRAY_BUFFER_BINDING);
}

// Of a video, a video's frame, an image or a canvas.
function sizeOfSource(source) {
    return [source.videoWidth ?? source.displayWidth ?? source.naturalWidth ?? source.width,
            source.videoHeight ?? source.displayHeight ?? source.naturalHeight ?? source.height];
}

function watchResources(prototype) {
    after(prototype, "texImage2D", (gl, target, level, format, ...rest) => {
        const [width, height, type] = rest.length === 3 ? [...sizeOfSource(rest[2]), rest[1]]
                                                        : [rest[0] | 0, rest[1] | 0, rest[4]];
        boundShapes(gl, target)[level] = {format: sizedFormat(format, type), width, height};
    });
    after(prototype, "compressedTexImage2D", (gl, target, level, format, width, height) => {
        boundShapes(gl, target)[level] = {format, width, height};
    });
    after(prototype, "copyTexImage2D", (gl, target, level, format, x, y, width, height) => {
        boundShapes(gl, target)[level] = {format: sizedFormat(format, GL.UNSIGNED_BYTE), width, height};
    });
    after(prototype, "texStorage2D", (gl, target, count, format, width, height) => {
        const levels = boundShapes(gl, target);
        levels[0] = {format, width: width | 0, height: height | 0};
        noteChain(levels, 0, count);
        levels.isImmutable = true;
    });
    after(prototype, "generateMipmap", (gl, target) => {
        const levels = boundShapes(gl, target);
        if (!levels.isImmutable)
            noteChain(levels, 0, Infinity);
    });
    after(prototype, "linkProgram", (gl, program) => {
        sources.set(program, Object.fromEntries((gl.getAttachedShaders(program) ?? []).map(shader => [
            gl.getShaderParameter(shader, GL.SHADER_TYPE) === GL.VERTEX_SHADER ? "vertex" : "fragment",
            gl.getShaderSource(shader)])));
    });
}

after(WebGLRenderingContext.prototype, "bufferData", (gl, target, data) => {
    const buffer = boundBuffer(gl, target);
    if (buffer && (data?.byteLength ?? data) <= MAX_SMALL_BUFFER_BYTES)
        smallBuffers.set(buffer, bytesOf(data).slice());
    else
        smallBuffers.delete(buffer);
});
after(WebGLRenderingContext.prototype, "bufferSubData", (gl, target, offset, data) => {
    const copy = smallBuffers.get(boundBuffer(gl, target));
    if (copy && offset >= 0 && offset + data.byteLength <= copy.length)
        copy.set(bytesOf(data), offset);
});

// Changes WebGL's state while run() lasts. Then whatever it changed or made is undone.
class Detour {
    constructor(gl) {
        this.gl = gl;
        this.undo = [];
    }

    static run(gl, work) {
        const detour = new Detour(gl);
        try {
            return work(detour);
        } finally {
            detour.undo.reverse().forEach(step => step());
        }
    }

    set(parameter, setter, value) {
        const former = this.gl.getParameter(parameter);
        this.undo.push(() => setter(former));
        setter(value);
    }

    enable(isOn, ...switches) {
        for (const name of switches)
            this.set(name, value => value ? this.gl.enable(name) : this.gl.disable(name), isOn);
    }

    make(kind) {
        const object = this.gl["create" + kind]();
        this.undo.push(() => this.gl["delete" + kind](object));
        return object;
    }

    // A new framebuffer, for drawing and reading, with one colour renderbuffer.
    target(format, width, height, samples = 0) {
        const gl = this.gl, renderbuffer = this.make("Renderbuffer");
        this.set(GL.RENDERBUFFER_BINDING, value => gl.bindRenderbuffer(GL.RENDERBUFFER, value), renderbuffer);
        if (samples)
            gl.renderbufferStorageMultisample(GL.RENDERBUFFER, samples, format, width, height);
        else
            gl.renderbufferStorage(GL.RENDERBUFFER, format, width, height);
        this.framebuffer(this.make("Framebuffer"));
        gl.framebufferRenderbuffer(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.RENDERBUFFER, renderbuffer);
        return renderbuffer;
    }

    framebuffer(forDrawing, forReading = forDrawing) {
        const gl = this.gl, isTwo = gl instanceof GL, drawing = isTwo ? GL.DRAW_FRAMEBUFFER : GL.FRAMEBUFFER;
        this.set(GL.FRAMEBUFFER_BINDING, value => gl.bindFramebuffer(drawing, value), forDrawing);
        if (isTwo)
            this.set(GL.READ_FRAMEBUFFER_BINDING, value => gl.bindFramebuffer(GL.READ_FRAMEBUFFER, value),
                     forReading);
    }

    unit(number) {
        this.set(GL.ACTIVE_TEXTURE, value => this.gl.activeTexture(value), GL.TEXTURE0 + number);
    }

    texture(texture) {
        this.set(GL.TEXTURE_BINDING_2D, value => this.gl.bindTexture(GL.TEXTURE_2D, value), texture);
    }

    textureParameter(name, value) {
        const former = this.gl.getTexParameter(GL.TEXTURE_2D, name);
        this.undo.push(() => this.gl.texParameteri(GL.TEXTURE_2D, name, former));
        this.gl.texParameteri(GL.TEXTURE_2D, name, value);
    }

    writeAllChannels() {
        this.set(GL.COLOR_WRITEMASK, value => this.gl.colorMask(...value), [true, true, true, true]);
    }

    read(width, height, layout, type, Type) {
        const gl = this.gl, pixels = new Type(4 * width * height);
        this.set(GL.PACK_ALIGNMENT, value => gl.pixelStorei(GL.PACK_ALIGNMENT, value), 4);
        if (gl instanceof GL) {
            this.set(GL.PIXEL_PACK_BUFFER_BINDING, value => gl.bindBuffer(GL.PIXEL_PACK_BUFFER, value), null);
            for (const name of [GL.PACK_ROW_LENGTH, GL.PACK_SKIP_PIXELS, GL.PACK_SKIP_ROWS])
                this.set(name, value => gl.pixelStorei(name, value), 0);
        }
        gl.readPixels(0, 0, width, height, layout, type, pixels);
        return pixels;
    }
}

// Reading images. A shader copies a texture's texels, since not every format can be attached and read.

const TESTS = [GL.CULL_FACE, GL.DEPTH_TEST, GL.SCISSOR_TEST, GL.STENCIL_TEST, GL.SAMPLE_COVERAGE,
               GL.SAMPLE_ALPHA_TO_COVERAGE];

function copyingProgram(gl, prefix) {
    const programs = recording.programs.get(gl) ?? recording.programs.set(gl, new Map()).get(gl);
    if (programs.has(prefix))
        return programs.get(prefix);
    const texts = gl instanceof GL ? [
        `#version 300 es
         void main() { gl_Position = vec4(4 * (gl_VertexID & 1) - 1, 2 * (gl_VertexID & 2) - 1, 0, 1); }`,
        `#version 300 es
         precision highp float;
         uniform highp ${prefix}sampler2D image;
         uniform vec3 shape;
         out highp uvec4 words;
         void main() {
             words = ${prefix ? "uvec4" : "floatBitsToUint"}(
                 texelFetch(image, ivec2(gl_FragCoord.xy), int(shape.z)));
         }`,
    ] : [
        "attribute vec4 corner; void main() { gl_Position = corner; }",
        `precision highp float;
         uniform highp sampler2D image;
         uniform vec3 shape;
         void main() { gl_FragColor = texture2D(image, gl_FragCoord.xy / shape.xy); }`,
    ];
    const program = gl.createProgram();
    texts.forEach((text, i) => {
        const shader = gl.createShader([GL.VERTEX_SHADER, GL.FRAGMENT_SHADER][i]);
        gl.shaderSource(shader, text);
        gl.compileShader(shader);
        gl.attachShader(program, shader);
        gl.deleteShader(shader);
    });
    gl.bindAttribLocation(program, 0, "corner");
    gl.linkProgram(program);
    need(gl.getProgramParameter(program, GL.LINK_STATUS), "this device cannot read textures back exactly");
    programs.set(prefix, program);
    return program;
}

function prepareCopyInWebGl1(detour, width, height) {
    const gl = detour.gl, arrays = gl.getExtension("OES_vertex_array_object");
    need(arrays && gl.getExtension("OES_texture_float") && gl.getExtension("WEBGL_color_buffer_float"),
         "WebGL 1 needs float targets and vertex arrays to read textures back, and this device lacks them");
    detour.target(0x8814 /* RGBA32F_EXT */, width, height);
    const array = arrays.createVertexArrayOES();
    detour.undo.push(() => arrays.deleteVertexArrayOES(array));
    detour.set(GL.VERTEX_ARRAY_BINDING, value => arrays.bindVertexArrayOES(value), array);
    detour.set(GL.ARRAY_BUFFER_BINDING, value => gl.bindBuffer(GL.ARRAY_BUFFER, value),
               detour.make("Buffer"));
    gl.bufferData(GL.ARRAY_BUFFER, new Float32Array([-1, -1, 3, -1, -1, 3]), GL.STATIC_DRAW);
    gl.vertexAttribPointer(0, 2, GL.FLOAT, false, 0, 0);
    gl.enableVertexAttribArray(0);
    detour.textureParameter(GL.TEXTURE_MIN_FILTER, GL.NEAREST);
    detour.textureParameter(GL.TEXTURE_MAG_FILTER, GL.NEAREST);
}

// `size` is the part of the level to read. With `asBound`, the page's sampler on that unit stays, and so a
// texture that is incomplete under it reads as the page's shader saw it.
function readTexture(gl, texture, level, size, prefix, unit = 0, asBound = false) {
    const {width, height} = size, whole = shapes.get(texture)[level];
    return Detour.run(gl, detour => {
        const program = copyingProgram(gl, prefix);
        detour.unit(unit);
        detour.texture(texture);
        let base = 0;
        if (gl instanceof GL) {
            base = gl.getTexParameter(GL.TEXTURE_2D, GL.TEXTURE_BASE_LEVEL);
            detour.target(GL.RGBA32UI, width, height);
            detour.set(GL.VERTEX_ARRAY_BINDING, value => gl.bindVertexArray(value),
                       detour.make("VertexArray"));
            if (!asBound) {
                const sampler = detour.make("Sampler");
                gl.samplerParameteri(sampler, GL.TEXTURE_MIN_FILTER, GL.NEAREST);
                gl.samplerParameteri(sampler, GL.TEXTURE_MAG_FILTER, GL.NEAREST);
                detour.set(GL.SAMPLER_BINDING, value => gl.bindSampler(unit, value), sampler);
                detour.textureParameter(GL.TEXTURE_BASE_LEVEL, base = level);
                detour.textureParameter(GL.TEXTURE_MAX_LEVEL, level);
            }
        } else {
            prepareCopyInWebGl1(detour, width, height);
        }
        detour.enable(false, GL.BLEND, ...TESTS);
        detour.writeAllChannels();
        detour.set(GL.VIEWPORT, value => gl.viewport(...value), [0, 0, width, height]);
        detour.set(GL.CURRENT_PROGRAM, value => gl.useProgram(value), program);
        gl.uniform1i(gl.getUniformLocation(program, "image"), unit);
        gl.uniform3f(gl.getUniformLocation(program, "shape"), whole.width, whole.height, level - base);
        gl.drawArrays(GL.TRIANGLES, 0, 3);
        if (gl instanceof GL)
            return detour.read(width, height, GL.RGBA_INTEGER, GL.UNSIGNED_INT, Uint32Array);
        return new Uint32Array(detour.read(width, height, GL.RGBA, GL.FLOAT, Float32Array).buffer);
    });
}

// WebGL 2 only. Several samples are resolved.
function readRenderbuffer(gl, renderbuffer, format, size) {
    const {width, height} = size;
    return Detour.run(gl, detour => {
        const texture = detour.make("Texture");
        detour.texture(texture);
        gl.texStorage2D(GL.TEXTURE_2D, 1, format, width, height);
        shapes.set(texture, [{format, width, height}]);
        detour.framebuffer(detour.make("Framebuffer"), detour.make("Framebuffer"));
        gl.framebufferTexture2D(GL.DRAW_FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, texture, 0);
        gl.framebufferRenderbuffer(GL.READ_FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.RENDERBUFFER, renderbuffer);
        detour.enable(false, GL.SCISSOR_TEST);
        gl.blitFramebuffer(0, 0, width, height, 0, 0, width, height, GL.COLOR_BUFFER_BIT, GL.NEAREST);
        return readTexture(gl, texture, 0, size, formats.get(format).prefix);
    });
}

function readCanvas(gl, format, {width, height}) {
    const codes = Detour.run(gl, detour => {
        detour.framebuffer(null);
        return detour.read(width, height, GL.RGBA, GL.UNSIGNED_BYTE, Uint8Array);
    });
    return format === GL.RGBA8 ? codes : codes.filter((_, i) => i % 4 < 3);
}

// FNV-1a.
function hashOf(bytes) {
    let hash = 0x811c9dc5 | 0;
    for (let i = 0; i < bytes.length; i++)
        hash = Math.imul(hash ^ bytes[i], 0x01000193);
    return hash;
}

// A frame's files and draws.
class Capture {
    constructor() {
        this.files = [];
        this.contents = [];
        this.numbers = new Map();        // of the files, by their facts, length and hash
        this.size = 0;
        this.draws = [];
        this.programs = new Map();       // the recorder's own, by context
        this.markedCanvases = new Set(); // contexts whose canvas may hold other depth than its clear value
        this.label = "";
        this.device = "no WebGL draw";
    }

    // Returns the file's number. What one draw writes the next often reads, and that is stored once.
    add(facts, data) {
        const bytes = bytesOf(data), key = JSON.stringify([facts, bytes.length, hashOf(bytes)]);
        const known = this.numbers.get(key);
        if (this.contents[known]?.every((byte, i) => byte === bytes[i]))
            return known;
        this.numbers.set(key, this.files.length);
        this.contents.push(bytes);
        this.files.push({...facts, offset: this.size, bytes: bytes.length});
        this.size += bytes.length;
        return this.files.length - 1;
    }

    addImage(format, {width, height}, packed) {
        return this.add({kind: "image", format: format.name, width, height}, packed);
    }

    toBlob() {
        const index = {device: this.device, preset: "opengl", files: this.files, draws: this.draws};
        const text = JSON.stringify(index, (_, value) => value?.toWellFormed?.() ?? value);
        return new Blob([`etalon capture 1\n${text}\n`, ...this.contents]);
    }
}

// Targets.

function attachment(gl, point) {
    const ask = name => gl.getFramebufferAttachmentParameter(GL.FRAMEBUFFER, point, name);
    const kind = ask(GL.FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE);
    if (kind === GL.NONE)
        return null;
    const object = ask(GL.FRAMEBUFFER_ATTACHMENT_OBJECT_NAME);
    if (kind === GL.TEXTURE) {
        const level = ask(GL.FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL), shape = shapes.get(object)?.[level];
        need(shape, "its target is a layer, a face of a cube, or older than the recorder");
        return {texture: object, level, ...shape};
    }
    return Detour.run(gl, detour => {
        detour.set(GL.RENDERBUFFER_BINDING, value => gl.bindRenderbuffer(GL.RENDERBUFFER, value), object);
        const [format, width, height] =
            [GL.RENDERBUFFER_INTERNAL_FORMAT, GL.RENDERBUFFER_WIDTH, GL.RENDERBUFFER_HEIGHT]
            .map(name => gl.getRenderbufferParameter(GL.RENDERBUFFER, name));
        return {renderbuffer: object, format, width, height};
    });
}

// By the location of the shader's output; null where there is none.
function findTargets(gl) {
    if (!gl.getParameter(GL.FRAMEBUFFER_BINDING)) {
        const format = gl.getContextAttributes().alpha ? GL.RGBA8 : GL.RGB8;
        need((gl.drawingBufferFormat ?? format) === format, "its canvas has another format than 8-bit RGB");
        return [{format, width: gl.drawingBufferWidth, height: gl.drawingBufferHeight}];
    }
    need(gl.checkFramebufferStatus(GL.FRAMEBUFFER) === GL.FRAMEBUFFER_COMPLETE,
         "its framebuffer is incomplete");
    const hasSeveral = gl instanceof GL || gl.getExtension("WEBGL_draw_buffers");
    const targets = Array.from({length: hasSeveral ? gl.getParameter(GL.MAX_DRAW_BUFFERS) : 1}, (_, i) =>
        hasSeveral && gl.getParameter(GL.DRAW_BUFFER0 + i) === GL.NONE ? null
            : attachment(gl, GL.COLOR_ATTACHMENT0 + i));
    while (targets.length && !targets.at(-1))
        targets.pop();
    need(targets.length, "it has no colour target");
    for (const target of targets.filter(Boolean))
        need(formats.has(target.format) && (target.texture || gl instanceof GL),
             `its target has the format 0x${target.format.toString(16)}, which Etalon lacks`);
    return targets;
}

function storeTarget(gl, target, size) {
    const format = formats.get(target.format);
    const words = target.texture ? readTexture(gl, target.texture, target.level, size, format.prefix)
        : target.renderbuffer && readRenderbuffer(gl, target.renderbuffer, target.format, size);
    return recording.addImage(format, size, words ? format.pack(words) : readCanvas(gl, target.format, size));
}

// How many pixels the draw reaches. It blends a white target of the recorder's own to black.
function countReached(gl, call, target, size, withTests) {
    const points = [GL.DEPTH_ATTACHMENT, GL.STENCIL_ATTACHMENT];
    if (!(gl instanceof GL))
        points.push(GL.DEPTH_STENCIL_ATTACHMENT);
    const isCanvas = !gl.getParameter(GL.FRAMEBUFFER_BINDING);
    const shared = withTests && !isCanvas ? points.map(point => attachment(gl, point)) : [];
    const samples = isCanvas ? 0 : gl.getParameter(GL.SAMPLES);
    return Detour.run(gl, detour => {
        const scratch =
            detour.target(gl instanceof GL ? GL.RGBA8 : GL.RGBA4, target.width, target.height, samples);
        shared.forEach((image, i) => {
            if (image?.texture)
                gl.framebufferTexture2D(GL.FRAMEBUFFER, points[i], GL.TEXTURE_2D, image.texture, image.level);
            else if (image)
                gl.framebufferRenderbuffer(GL.FRAMEBUFFER, points[i], GL.RENDERBUFFER, image.renderbuffer);
        });
        detour.writeAllChannels();
        Detour.run(gl, clearing => {
            clearing.enable(false, GL.SCISSOR_TEST);
            clearing.set(GL.COLOR_CLEAR_VALUE, value => gl.clearColor(...value), [1, 1, 1, 1]);
            gl.clear(GL.COLOR_BUFFER_BIT);
        });
        detour.set(GL.DEPTH_WRITEMASK, value => gl.depthMask(value), false);
        detour.set(GL.STENCIL_WRITEMASK, value => gl.stencilMask(value), 0);
        const factors = BLEND_FACTORS.map(name => gl.getParameter(name));
        const equations = BLEND_EQUATIONS.map(name => gl.getParameter(name));
        detour.undo.push(() => gl.blendFuncSeparate(...factors),
                         () => gl.blendEquationSeparate(...equations));
        detour.enable(true, GL.BLEND);
        gl.blendFunc(GL.ZERO, GL.ZERO);
        gl.blendEquation(GL.FUNC_ADD);
        if (!withTests)
            detour.enable(false, ...TESTS);
        call();
        const texels = samples ? readRenderbuffer(gl, scratch, GL.RGBA8, size)
                               : detour.read(size.width, size.height, GL.RGBA, GL.UNSIGNED_BYTE, Uint8Array);
        return texels.reduce((count, value) => count + (value === 0), 0) / 4;
    });
}

// A job has no depth buffer, stencil, scissor or culling. So none of them may keep the draw from a pixel.
function checkCoverage(gl, call, targets, size, mayDiscard) {
    const isCanvas = !gl.getParameter(GL.FRAMEBUFFER_BINDING), attributes = gl.getContextAttributes();
    const tests = (name, func) => gl.isEnabled(name) && gl.getParameter(func) !== GL.ALWAYS;
    if (isCanvas) {
        need(!(attributes.stencil && tests(GL.STENCIL_TEST, GL.STENCIL_FUNC)),
             "it tests the canvas's stencil");
        need(!(attributes.depth && tests(GL.DEPTH_TEST, GL.DEPTH_FUNC) && recording.markedCanvases.has(gl)),
             "it tests the canvas's depth, which other draws have written");
    }
    if (!targets[0] || formats.get(targets[0].format).prefix) {
        need(!TESTS.some(name => gl.isEnabled(name)), "it has an integer target, and a test such as depth's");
        return;
    }
    const reached = countReached(gl, call, targets[0], size, true), all = size.width * size.height;
    if (reached === all)
        return;
    need(reached === countReached(gl, call, targets[0], size, false),
         "the depth, stencil or scissor test, or culling, keeps it from some pixels");
    need(mayDiscard, "it does not cover its target");
}

// Blending.

const BLEND_FACTORS = [GL.BLEND_SRC_RGB, GL.BLEND_DST_RGB, GL.BLEND_SRC_ALPHA, GL.BLEND_DST_ALPHA];
const BLEND_EQUATIONS = [GL.BLEND_EQUATION_RGB, GL.BLEND_EQUATION_ALPHA];
const factorNames =
    new Map(["SRC_COLOR", "DST_COLOR", "SRC_ALPHA", "DST_ALPHA", "CONSTANT_COLOR", "CONSTANT_ALPHA"]
    .flatMap(name => [name, "ONE_MINUS_" + name]).concat("ZERO", "ONE", "SRC_ALPHA_SATURATE")
    .map(name => [GL[name], name.toLowerCase()]));
const equationNames = {[GL.FUNC_ADD]: "add", [GL.FUNC_SUBTRACT]: "subtract",
                       [GL.FUNC_REVERSE_SUBTRACT]: "reverse_subtract", [GL.MIN]: "min", [GL.MAX]: "max"};

function blendState(gl) {
    const state = {}, mask = gl.getParameter(GL.COLOR_WRITEMASK);
    need(mask.some(Boolean), "it writes no colour");
    if (!mask.every(Boolean))
        state.color_mask = [..."rgba"].filter((_, i) => mask[i]).join("");
    if (!gl.isEnabled(GL.BLEND))
        return state;
    state.blend = BLEND_FACTORS.map(name => factorNames.get(gl.getParameter(name)));
    need(state.blend.every(Boolean), "it blends with a second source");
    const equations = BLEND_EQUATIONS.map(name => equationNames[gl.getParameter(name)]);
    if (equations.some(name => name !== "add"))
        state.blend_equation = equations;
    if (state.blend.some(name => name.includes("constant")))
        state.blend_color = Array.from(gl.getParameter(GL.BLEND_COLOR), toNumber);
    return state;
}

// Uniforms and textures.

// JSON has no infinity.
function toNumber(value) {
    return Number.isFinite(+value) ? +value : Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
}

const FLAT_SAMPLERS = {[GL.SAMPLER_2D]: "", [GL.SAMPLER_2D_SHADOW]: "", [GL.UNSIGNED_INT_SAMPLER_2D]: "u",
                       [GL.INT_SAMPLER_2D]: "i"};
const OTHER_SAMPLERS = [GL.SAMPLER_CUBE, GL.SAMPLER_3D, GL.SAMPLER_2D_ARRAY, GL.SAMPLER_2D_ARRAY_SHADOW,
                        GL.SAMPLER_CUBE_SHADOW, GL.INT_SAMPLER_3D, GL.INT_SAMPLER_CUBE,
                        GL.INT_SAMPLER_2D_ARRAY, GL.UNSIGNED_INT_SAMPLER_3D, GL.UNSIGNED_INT_SAMPLER_CUBE,
                        GL.UNSIGNED_INT_SAMPLER_2D_ARRAY];
const wrapNames = {[GL.CLAMP_TO_EDGE]: "clamp", [GL.REPEAT]: "repeat", [GL.MIRRORED_REPEAT]: "mirror"};
const minFilterNames = {
    [GL.NEAREST]: ["nearest"], [GL.LINEAR]: ["linear"],
    [GL.NEAREST_MIPMAP_NEAREST]: ["nearest", "nearest"], [GL.LINEAR_MIPMAP_NEAREST]: ["linear", "nearest"],
    [GL.NEAREST_MIPMAP_LINEAR]: ["nearest", "linear"], [GL.LINEAR_MIPMAP_LINEAR]: ["linear", "linear"]};
const comparisonNames = ["never", "less", "equal", "lequal", "greater", "notequal", "gequal", "always"];

// Of the active unit.
function samplerState(gl, name, isShadow) {
    const sampler = gl instanceof GL && gl.getParameter(GL.SAMPLER_BINDING);
    const ask = key => sampler ? gl.getSamplerParameter(sampler, key)
        : gl.getTexParameter(GL.TEXTURE_2D, key);
    const [minFilter, mipFilter] = minFilterNames[ask(GL.TEXTURE_MIN_FILTER)];
    const magFilter = minFilterNames[ask(GL.TEXTURE_MAG_FILTER)][0];
    const state = {...(minFilter === magFilter ? {filter: minFilter}
                                               : {min_filter: minFilter, mag_filter: magFilter}),
                   wrap_u: wrapNames[ask(GL.TEXTURE_WRAP_S)], wrap_v: wrapNames[ask(GL.TEXTURE_WRAP_T)]};
    need(state.wrap_u && state.wrap_v, `${name} has a wrap mode that Etalon lacks`);
    if (isShadow)
        state.compare = comparisonNames[ask(GL.TEXTURE_COMPARE_FUNC) - GL.NEVER];
    if (!mipFilter)
        return state;
    need(gl instanceof GL, `${name} has mip levels, which WebGL 1 cannot read back`);
    const anisotropy = gl.getExtension("EXT_texture_filter_anisotropic");
    need(!anisotropy || ask(anisotropy.TEXTURE_MAX_ANISOTROPY_EXT) <= 1,
         `${name} is filtered anisotropically, which no specification bounds`);
    state.mip_filter = mipFilter;
    const [least, most] = [ask(GL.TEXTURE_MIN_LOD), ask(GL.TEXTURE_MAX_LOD)];
    return least > -1000 || most < 1000 ? {...state, min_lod: least, max_lod: most} : state;
}

function inputFormat(gl, name, internal, state) {
    if (depthFormats.includes(internal))
        return formats.get(gl instanceof GL ? GL.R32F : GL.RGBA32F);
    need(formats.has(internal) || !Object.values(state).includes("linear"),
         `${name} is filtered in the format 0x${internal.toString(16)}, which Etalon lacks`);
    return formats.get(internal) ?? formats.get(GL.RGBA32F);
}

function storeTexture(gl, name, type, unit) {
    return Detour.run(gl, detour => {
        detour.unit(unit);
        const texture = gl.getParameter(GL.TEXTURE_BINDING_2D), isShadow = type === GL.SAMPLER_2D_SHADOW;
        const black = Uint8Array.of(0, 0, 0, 255); // what a unit with no texture reads as
        if (!texture)
            return {levels: [recording.addImage(formats.get(GL.RGBA8), {width: 1, height: 1}, black)]};
        const state = samplerState(gl, name, isShadow), all = shapes.get(texture) ?? [];
        const [base, last] =
            [GL.TEXTURE_BASE_LEVEL, state.mip_filter ? GL.TEXTURE_MAX_LEVEL : GL.TEXTURE_BASE_LEVEL]
            .map(key => gl instanceof GL ? gl.getTexParameter(GL.TEXTURE_2D, key) : 0);
        need(all[base]?.width > 0 && all[base].height > 0,
             `${name} has no image, or is older than the recorder`);
        const format = inputFormat(gl, name, all[base].format, state), levels = [];
        need(format.prefix === FLAT_SAMPLERS[type],
             `${name} has a format that Etalon lacks, or not its sampler's`);
        for (let level = base; level <= last && all[level]; level++) {
            const words = readTexture(gl, texture, level, all[level], format.prefix, unit, !isShadow);
            levels.push(recording.addImage(format, all[level], format.pack(words)));
        }
        return {levels, ...state};
    });
}

function readBuffer(gl, target, buffer, offset, length) {
    const bytes = new Uint8Array(length);
    if (!(gl instanceof GL)) {
        need(smallBuffers.has(buffer), "its vertices are in a large buffer, which WebGL 1 cannot read back");
        bytes.set(smallBuffers.get(buffer).subarray(offset, offset + length));
        return bytes;
    }
    return Detour.run(gl, detour => {
        if (target === GL.COPY_READ_BUFFER)
            detour.set(GL.COPY_READ_BUFFER_BINDING, value => gl.bindBuffer(target, value), buffer);
        need(offset + length <= gl.getBufferParameter(target, GL.BUFFER_SIZE),
             "it reads past the end of a buffer");
        gl.getBufferSubData(target, offset, bytes);
        return bytes;
    });
}

function storeBlocks(gl, program) {
    const count = gl instanceof GL ? gl.getProgramParameter(program, GL.ACTIVE_UNIFORM_BLOCKS) : 0;
    return Object.fromEntries(Array.from({length: count}, (_, i) => {
        const [binding, length] = [GL.UNIFORM_BLOCK_BINDING, GL.UNIFORM_BLOCK_DATA_SIZE]
            .map(key => gl.getActiveUniformBlockParameter(program, i, key));
        const [buffer, start] = [GL.UNIFORM_BUFFER_BINDING, GL.UNIFORM_BUFFER_START]
            .map(key => gl.getIndexedParameter(key, binding));
        const name = gl.getActiveUniformBlockName(program, i);
        need(buffer, `the block ${name} has no buffer`);
        return [name,
                recording.add({kind: "block"}, readBuffer(gl, GL.COPY_READ_BUFFER, buffer, start, length))];
    }));
}

function storeUniforms(gl, program) {
    const uniforms = {}, textures = {};
    for (let i = 0; i < gl.getProgramParameter(program, GL.ACTIVE_UNIFORMS); i++) {
        const {name, size, type} = gl.getActiveUniform(program, i), stem = name.replace(/\[0\]$/, "");
        const names = stem === name ? [name]
            : Array.from({length: size}, (_, element) => `${stem}[${element}]`);
        const locations = names.map(element => gl.getUniformLocation(program, element)).filter(Boolean);
        const values = locations.map(location => gl.getUniform(program, location));
        need(!OTHER_SAMPLERS.includes(type), `${stem} is a cube, a volume or an array of layers`);
        if (type in FLAT_SAMPLERS)
            values.forEach((unit, element) => textures[names[element]] =
                storeTexture(gl, names[element], type, unit));
        else if (values.length) // else it is in a block
            uniforms[stem] =
                values.flatMap(value => typeof value === "object" ? [...value] : value).map(toNumber);
    }
    return {uniforms, textures, blocks: storeBlocks(gl, program)};
}

// Vertices.

const arrayTypes = {[GL.BYTE]: Int8Array, [GL.UNSIGNED_BYTE]: Uint8Array, [GL.SHORT]: Int16Array,
                    [GL.UNSIGNED_SHORT]: Uint16Array, [GL.INT]: Int32Array, [GL.UNSIGNED_INT]: Uint32Array,
                    [GL.FLOAT]: Float32Array};

// The vertex of each corner of a list of triangles. Each triangle keeps its last vertex, which provokes.
function findCorners(gl, {mode, count, first, indexType, offset, instances = 1}) {
    const isList = mode === GL.TRIANGLES;
    need(mode >= GL.TRIANGLES, "it draws points or lines");
    need(instances === 1, "it draws instances");
    need(count >= 3 && count <= (isList ? MAX_VERTICES : 4), "it draws a mesh");
    const order = isList ? [0, 1, 2, 3, 4, 5] : mode === GL.TRIANGLE_STRIP ? [0, 1, 2, 2, 1, 3]
        : [0, 1, 2, 0, 2, 3];
    order.length = count === (isList ? 6 : 4) ? 6 : 3;
    if (!indexType)
        return order.map(i => first + i);
    const Type = arrayTypes[indexType], target = GL.ELEMENT_ARRAY_BUFFER;
    const indices = new Type(readBuffer(gl, target, boundBuffer(gl, target), offset,
                                        count * Type.BYTES_PER_ELEMENT).buffer);
    return order.map(i => indices[i]);
}

function readAttribute(gl, name, location, corners) {
    const ask = key => gl.getVertexAttrib(location, key);
    if (!ask(GL.VERTEX_ATTRIB_ARRAY_ENABLED))
        return corners.map(() => Array.from(ask(GL.CURRENT_VERTEX_ATTRIB), toNumber));
    const Type = arrayTypes[ask(GL.VERTEX_ATTRIB_ARRAY_TYPE)];
    need(Type, `its attribute ${name} holds halves or packed numbers`);
    const length = ask(GL.VERTEX_ATTRIB_ARRAY_SIZE) * Type.BYTES_PER_ELEMENT;
    const isShared = (gl instanceof GL || gl.getExtension("ANGLE_instanced_arrays")) &&
                     ask(GL.VERTEX_ATTRIB_ARRAY_DIVISOR);
    const stride = isShared ? 0 : ask(GL.VERTEX_ATTRIB_ARRAY_STRIDE) || length;
    const start = gl.getVertexAttribOffset(location, GL.VERTEX_ATTRIB_ARRAY_POINTER);
    const top = 2 ** (8 * Type.BYTES_PER_ELEMENT - Type.name.startsWith("Int")) - 1;
    const isNormalised = ask(GL.VERTEX_ATTRIB_ARRAY_NORMALIZED) && Type !== Float32Array;
    return corners.map(vertex => {
        const bytes = readBuffer(gl, GL.COPY_READ_BUFFER, ask(GL.VERTEX_ATTRIB_ARRAY_BUFFER_BINDING),
                                 start + vertex * stride, length);
        return Array.from(new Type(bytes.buffer),
                          value => toNumber(isNormalised ? Math.max(value / top, -1) : value));
    });
}

function readAttributes(gl, program, corners) {
    const attributes = {};
    for (let i = 0; i < gl.getProgramParameter(program, GL.ACTIVE_ATTRIBUTES); i++) {
        const {name, type} = gl.getActiveAttrib(program, i);
        need(type < GL.FLOAT_MAT2 || type > GL.FLOAT_MAT4, `its attribute ${name} is a matrix`);
        if (name === "gl_VertexID")
            attributes[name] = corners.map(vertex => [vertex]);
        else if (!name.startsWith("gl_"))
            attributes[name] = readAttribute(gl, name, gl.getAttribLocation(program, name), corners);
    }
    return attributes;
}

// Draws.

// All but the results. Returns a function that adds those, once the draw has been made.
function describeDraw(gl, call, geometry, entry) {
    const program = gl.getParameter(GL.CURRENT_PROGRAM), texts = sources.get(program);
    need(geometry, "it is several draws in one call");
    const corners = findCorners(gl, geometry);
    need(texts?.vertex && texts.fragment, "its program is older than the recorder");
    need(!(gl instanceof GL) ||
         !(gl.isEnabled(GL.RASTERIZER_DISCARD) || gl.getParameter(GL.TRANSFORM_FEEDBACK_ACTIVE)),
         "it feeds vertices back");
    const targets = findTargets(gl), [left, bottom, width, height] = gl.getParameter(GL.VIEWPORT),
          size = {width, height};
    need(left === 0 && bottom === 0 && width > 0 && height > 0 &&
         targets.every(target => !target || (width <= target.width && height <= target.height)),
         "its viewport is not at its target's corner, or is larger");
    const blend = blendState(gl), mayDiscard = /\bdiscard\b/.test(texts.fragment);
    need(!blend.blend || blend.blend.join() === "one,zero,one,zero" || !gl.getParameter(GL.SAMPLES) ||
         !(gl.getParameter(GL.FRAMEBUFFER_BINDING) || recording.markedCanvases.has(gl)),
         "it blends into a multisampled target, whose samples cannot be read");
    checkCoverage(gl, call, targets, size, mayDiscard);
    const attributes = readAttributes(gl, program, corners), inputs = storeUniforms(gl, program);
    const isOverRead = mayDiscard || Object.keys(blend).length > 0;
    const stored =
        targets.map(target => target && {...blend, ...(isOverRead && {over: storeTarget(gl, target, size)})});
    const [vertex, fragment] = [texts.vertex, texts.fragment].map(
        text => recording.add({kind: "glsl"}, new TextEncoder().encode(text)));
    return () => {
        targets.forEach((target, i) => target && (stored[i].image = storeTarget(gl, target, size)));
        Object.assign(entry, {vertex, fragment, vertex_count: corners.length, attributes, ...inputs,
                              targets: stored});
    };
}

// Runs a step of the recorder's. Whatever goes wrong in it, the page goes on.
function attempt(entry, step) {
    isBusy = true;
    try {
        return step();
    } catch (error) {
        entry.skipped = error instanceof Skip ? error.message : `the recorder failed: ${error}`;
    } finally {
        isBusy = false;
    }
}

function nameDevice(gl) {
    const names = gl.getExtension("WEBGL_debug_renderer_info");
    const renderer = gl.getParameter(names?.UNMASKED_RENDERER_WEBGL ?? GL.RENDERER);
    return `${renderer}, ${gl.getParameter(GL.VERSION)}`;
}

// `geometry` is null for a kind of call that is only listed.
function recordDraw(gl, call, geometry) {
    if (!recording || gl.isContextLost())
        return call();
    const text = sources.get(gl.getParameter(GL.CURRENT_PROGRAM))?.fragment ?? "";
    const entry = {event: recording.draws.length + 1,
                   name: recording.label ||
                       /^[ \t]*#define SHADER_NAME[ \t]+(\S.*)/m.exec(text)?.[1].trim() || ""};
    recording.draws.push(entry);
    recording.device = nameDevice(gl);
    const finish = attempt(entry, () => describeDraw(gl, call, geometry, entry));
    call();
    if (finish)
        attempt(entry, finish);
    const repeatsFail = gl.isEnabled(GL.DEPTH_TEST) && gl.getParameter(GL.DEPTH_WRITEMASK) &&
                        [GL.LESS, GL.GREATER].includes(gl.getParameter(GL.DEPTH_FUNC));
    if (!gl.getParameter(GL.FRAMEBUFFER_BINDING) && (!finish || repeatsFail))
        recording.markedCanvases.add(gl);
}

function watchDraws(owner, contextOf, suffix = "") {
    const arrays = (mode, first, count, instances) => ({mode, first, count, instances});
    const elements = (mode, count, indexType, offset, instances) =>
        ({mode, count, indexType, offset, instances});
    const calls = {
        drawArrays: (mode, first, count) => arrays(mode, first, count),
        drawElements: (mode, count, type, offset) => elements(mode, count, type, offset),
        drawRangeElements: (mode, start, end, count, type, offset) => elements(mode, count, type, offset),
        drawArraysInstanced: arrays, drawElementsInstanced: elements,
        multiDrawArrays: () => null, multiDrawElements: () => null,
        multiDrawArraysInstanced: () => null, multiDrawElementsInstanced: () => null,
    };
    for (const [name, describe] of Object.entries(calls))
        wrap(owner, name + suffix,
             (self, call, ...values) => recordDraw(contextOf(self), call, describe(...values)));
}

const watchedExtensions = new WeakSet();

for (const {prototype} of [WebGLRenderingContext, GL]) {
    watchResources(prototype);
    watchDraws(prototype, gl => gl);
    after(prototype, "clear", (gl, mask) => {
        const both = GL.COLOR_BUFFER_BIT | GL.DEPTH_BUFFER_BIT;
        if (recording && (mask & both) === both && !gl.getParameter(GL.FRAMEBUFFER_BINDING) &&
            !gl.isEnabled(GL.SCISSOR_TEST))
            recording.markedCanvases.delete(gl);
    });
    wrap(prototype, "getExtension", (gl, call, name) => {
        const extension = call(), suffix = {ANGLE_instanced_arrays: "ANGLE", WEBGL_multi_draw: "WEBGL"}[name];
        if (extension && suffix && !watchedExtensions.has(extension)) {
            watchedExtensions.add(extension);
            watchDraws(extension, () => gl, suffix);
        }
        return extension;
    });
}

function nextFrame() {
    return new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
}

globalThis.etalon = {
    // Records what `render`, which may be async, draws. Without it, records the page's next animation frame.
    async record(render) {
        if (recording)
            throw new Error("etalon.record() is already recording");
        const capture = recording = new Capture();
        try {
            await (render ? render() : nextFrame());
        } finally {
            recording = null;
            capture.programs.forEach((programs, gl) =>
                programs.forEach(program => gl.deleteProgram(program)));
        }
        return capture.toBlob();
    },

    // Names the draws that follow.
    label(name) {
        if (recording)
            recording.label = String(name);
    },

    // For a test's driver, to which a page can return only text.
    toBase64(capture) {
        return new Promise((resolve, reject) => {
            const reader = new FileReader();
            reader.onload = () => resolve(reader.result.slice(reader.result.indexOf(",") + 1));
            reader.onerror = () => reject(reader.error);
            reader.readAsDataURL(capture);
        });
    },

    // Downloads the capture.
    save(capture, name = "frame.etcap") {
        const link =
            Object.assign(document.createElement("a"), {href: URL.createObjectURL(capture), download: name});
        link.click();
        setTimeout(() => URL.revokeObjectURL(link.href), 60000);
    },
};
})();
