/* What the parts of a job share. */
#ifndef ET_IO_JOB_JOB_H
#define ET_IO_JOB_JOB_H

#include "io/json.h"
#include "io/mesh/model.h"

#include <etalon/arrays.h>

struct et_job {
    et_settings settings;
    et_settings as_given; /* before a mesh file's camera changed them; borrowed */
    json_t *flags;        /* the keys that et_job_set() was given, which the job file does not change */
    et_model *model;      /* it also owns the job's paths and warnings */

    const char *path; /* of the job file; NULL: there is none */
    json_t *root;
    const json_t *objects; /* NULL: the file lists none */
    const char *mesh;      /* a path or a built-in name, which replaces the objects; may be NULL */
    bool mesh_was_opened;  /* so it replaces the job file's too */
    const char *inputs[ET_BUFFER_CAPACITY], *outputs[ET_BUFFER_CAPACITY];
    et_buffer_set borrowed;        /* of the supplied images, those that are the caller's */
    json_t *draw_flags, *draws;    /* the keys that change draws, and the draws as those leave them */
    et_buffer_set inputs_of_flags; /* which the user named, not the job file */
    const char *mask_path;         /* may be NULL */

    et_numpy_array arrays[ET_BUFFER_CAPACITY], mask_array; /* which replace those files */

    int load_threads; /* how many shaders may be compiled at once; 0 is one */
    bool load_began, loaded;
    et_scene scene;
    et_inputs result;
    et_image mask;
};

/* A section that the job reader leaves to others: "golden", "suite" or "fixture". NULL where it is absent.
 * Its numbers are all reals. */
const json_t *et_job_section(const et_job *job, const char *name);

/* The buffers that a job is about: those in its "golden" list, else those in its "out"; 0 with neither. */
et_status et_job_subject(const et_job *job, et_buffer_set *buffers, et_error *error);

/* These refuse what a model or a job from someone else could abuse: a file that a fixture should not take a
 * copy of, and an output of the job file that should not be written. See reach.h. */
et_status et_job_check_copies(const et_job *job, et_error *error);
et_status et_job_check_output(const et_job *job, et_buffer buffer, et_error *error);

/* job_file.c: reads the text of a job, of which `path` gives the folder. */
et_status et_job_parse(et_job *job, const char *path, et_span text, et_error *error);

/* job_file.c: as et_job_set_text(), for a value of a job file. */
et_status et_job_set_value(et_job *job, et_settings *settings, const char *beside, const char *key,
                           const json_t *value, et_error *error);

/* job.c: adds the warnings of a render of the loaded job. */
et_status et_job_warn_of_render(et_job *job, et_context *context, et_buffer_set wanted, et_error *error);

/* job.c: as et_job_set(), into any settings. A table's file is relative to the file `beside`. */
et_status et_job_set_text(et_job *job, et_settings *settings, const char *beside, const char *key,
                          const char *value, et_error *error);

/* scene.c */
bool et_job_is_builtin(const char *name);
/* Fills the model, and may set the camera. Without draws afterwards the job has no scene. */
et_status et_job_load_scene(et_job *job, bool has_buffers, et_error *error);

/* stage.c: scales and moves every draw, then adds the floor or the room as the last. */
et_status et_stage_model(et_model *model, et_stage stage, et_up_axis up, et_error *error);

/* values.c, objects.c and raw_mesh.c: call these in Etalon's floating-point mode and the C locale. */

/* The text that a flag would give for a number, a truth value, a string, or a short array of those. */
et_status et_value_text(const json_t *value, char *text, size_t capacity, et_error *error);

/* An object's colour, as settings take one. Where it is absent the colour is left as it is. */
et_status et_value_color(const json_t *object, const char *key, float color[4], et_error *error);

/* The name in a list, which ends with NULL, that is nearest to what was typed. */
const char *et_nearest_name(const char *typed, const char *const *names);

/* Checks that a value is an object, with no keys but "comment" and those of the list. */
et_status et_value_check_keys(const json_t *object, const char *const *keys, et_error *error);

/* A member that must be an object, if it is there. */
et_status et_value_object(const json_t *object, const char *key, const json_t **member, et_error *error);

/* Paths are relative to the file `beside`. Draws borrow their names from the JSON. */
et_status et_objects_add(et_model *model, const char *beside, const json_t *objects, et_error *error);
/* Whether the list is one mesh file that it does not place. */
bool et_objects_are_lone_mesh(const json_t *objects);

/* An object's "buffers". */
et_status et_raw_mesh_read(et_model *model, const char *beside, const json_t *buffers, et_mesh *mesh,
                           et_error *error);

#endif
