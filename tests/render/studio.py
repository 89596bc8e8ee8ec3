"""Draws particles that a test places itself, with no solver."""

import numpy as np

from particles.compute.runtime import Runtime
from particles.interop import connect
from particles.interop.contexts import close_context, headless_context
from particles.render.camera import View
from particles.render.renderer import Renderer
from particles.scene.edit import with_values
from particles.scene.look import Look
from particles.scene.model import Scene
from particles.solvers.drawable import Drawable, Ramps

SIZE = 160, 120
FACING = {"distance": 6.0, "pitch": 0.0, "fov": 2 * np.degrees(np.arctan(0.1))}  # at SIZE, 100 pixels for each metre


class Studio:
    tiles = True  # or OpenGL blends the sprites, as it also does for `renderer="opengl"`

    def __init__(self):
        self.gl = headless_context()
        self.link = connect(self.gl)
        self.runtime = Runtime(self.link.queue)
        self.renderer = None
        self._screen = None
        self.idle = self.gl.simple_framebuffer((1, 1))
        self.start()

    def start(self, size=SIZE, transparent=False, direct=False):
        """A new renderer."""
        self._release()
        self.renderer = Renderer(self.gl, self.link, self.runtime, size, transparent, direct=direct)
        self._screen = self.gl.simple_framebuffer(size)

    def close(self):
        self._release()
        self.runtime.close()
        close_context(self.gl)

    def drawable(self, positions, velocities=(0, 0, 0), values=0.0, **look):
        positions = np.atleast_2d(positions)
        places, motions = np.zeros((2, len(positions), 4), np.float32)
        places[:, :3], motions[:, :3], motions[:, 3] = positions, velocities, values
        look = Look(**{"color": "#ffffff"} | look)
        upload = self.runtime.upload
        return Drawable(look, Ramps(self.runtime).of(look), len(places), upload(places), upload(motions))

    def gather(
        self,
        *drawables,
        camera=FACING,
        collider=(),
        extrapolation=0.0,
        elapsed=1 / 60,
        shutter=0.0,
        later=None,
        **render,
    ):
        self.renderer.tiles = self.tiles and render.get("renderer") != "opengl"
        if render.get("renderer") == "opengl":
            render["renderer"] = "sprites"
        scene = Scene(
            emitter=[{"look": drawable.look} for drawable in drawables],
            collider=[{"visible": True} | each for each in collider],
            camera=camera,
            render={"renderer": "sprites"} | render,
        )
        then = later and (with_values(scene, collider=[{"visible": True} | each for each in later]), 1.0)
        view = View.of(scene.camera, 0.0, self.renderer.size)
        view = view.moving_to(View.of(scene.camera, 1e-5, view.size), 1e-5, shutter)
        self.renderer.begin(
            scene, view, sum(drawable.slots for drawable in drawables), extrapolation, elapsed, later=then
        )
        self.renderer.gather(list(drawables))

    def light(self, *drawables, **keys):
        """The frame's linear RGBA, top row first."""
        self.gather(*drawables, **keys)
        texture = self.renderer.light()
        self.idle.use()
        pixels = np.frombuffer(texture.read(), texture.dtype).reshape(texture.height, texture.width, 4)
        return pixels[::-1].astype(np.float64)

    def picture(self, *drawables, **keys):
        """The frame's 8-bit RGBA, top row first."""
        self.gather(*drawables, **keys)
        return self.shown()

    def shown(self):
        self.renderer.draw(self._screen)
        assert self.gl.error == "GL_NO_ERROR"
        width, height = self._screen.size
        return np.frombuffer(self._screen.read(components=4), np.uint8).reshape(height, width, 4)[::-1]

    def _release(self):
        self.idle.use()  # moderngl would go on binding a released framebuffer
        if self.renderer:
            self.renderer.close()
            for thing in (self._screen, *self._screen.color_attachments, self._screen.depth_attachment):
                thing.release()
