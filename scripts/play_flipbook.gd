# For check_pictures.py, in Godot 3: plays few.sheet.json on a quad over black, and saves each quarter of a frame.
extends SceneTree


func _initialize():
	call_deferred("play")


func play():
	var about = parse_json(read("few.sheet.json"))
	var material = ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = read("flipbook.gdshader")
	material.set_shader_param("color_sheet", texture_of(about.textures.color))
	material.set_shader_param("motion_sheet", texture_of(about.textures.motion))
	material.set_shader_param("grid", Vector2(about.columns, about.rows))
	material.set_shader_param("frames", about.frames)
	material.set_shader_param("looping", about.loop)
	var viewport = stage(material, Vector2(about.cell.pixels[0], about.cell.pixels[1]))
	for way in ["motion", "cross-fade"]:
		material.set_shader_param("motion_scale", about.motion_scale if way == "motion" else 0.0)
		for quarter in range(4 * (about.frames - 1)):
			material.set_shader_param("frame", quarter / 4.0)
			yield(VisualServer, "frame_post_draw")
			var picture = viewport.get_texture().get_data()
			picture.flip_y()
			picture.convert(Image.FORMAT_RGB8)
			picture.save_png("res://%s-%d.png" % [way, quarter])
	quit()


func stage(material, size):
	var viewport = Viewport.new()
	viewport.size = size
	viewport.render_target_update_mode = Viewport.UPDATE_ALWAYS
	root.add_child(viewport)
	var quad = MeshInstance.new()
	quad.mesh = QuadMesh.new()
	quad.material_override = material
	viewport.add_child(quad)
	var camera = Camera.new()
	camera.set_orthogonal(1.0, 0.1, 10.0)
	camera.translation.z = 1.0
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color.black
	viewport.add_child(camera)
	return viewport


func read(name):
	var file = File.new()
	file.open("res://" + name, File.READ)
	return file.get_as_text()


func texture_of(name):
	var picture = Image.new()
	picture.load(ProjectSettings.globalize_path("res://" + name))
	var texture = ImageTexture.new()
	texture.create_from_image(picture, Texture.FLAG_FILTER)
	return texture
