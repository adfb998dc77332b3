function bm_main(guest, generated)
  % Makes the call that the host asked for, and reports on it.
  warning('off', 'all');
  missing_function_hook('');
  crash_dumps_octave_core(false);
  max_recursion_depth(1000);
  source([generated '/last/bm_setup.m']);
  state = bm_request();
  state.guest = guest;
  state.generated = generated;
  state.from_host = fopen('/dev/fd/3', 'r');
  state.to_host = fopen('/dev/fd/4', 'w');
  state.hidden_error = [];
  state.guess = '';
  state.definitions = {};
  state.seeds = [];
  bm_state(state);

  for k = 1:numel(state.data_paths)
    write_data_file(state, state.data_paths{k});
  end
  bm_reseed();
  bm_send(struct('event', 'started'));

  results = {};
  try
    % Each change of the folder or the path looks through the whole path again, so there is one of each.
    layer = regexprep({'library', 'lean', 'graphics', 'shadows', 'run'}, '(.+)', [guest '/$1']);
    folders = [state.folders, {generated}, layer, octave_folders(state), {[generated '/last']}];
    cd(state.home);
    builtin('addpath', folders{:});
    if isempty(state.script)
      results = call_function(state);
    else
      for name = state.provided
        assignin('base', name{1}, state.matrix);
      end
      evalin('base', 'source(bm_state().script);');
    end
  catch failure
    bm_finish({}, failure);
  end
  bm_finish(results, []);
end

function folders = octave_folders(state)
  % Octave starts with no path, because setting up the optimisation folder takes most of its start-up.
  folders = regexp(genpath(__octave_config_info__('fcnfiledir')), pathsep, 'split');
  if isempty(regexp(['', state.matlab_functions{:}], 'fmin|fzero|optim|lsq', 'once'))
    folders = folders(cellfun('isempty', regexp(folders, '/optimization$', 'once')));
  end
end

function write_data_file(state, file)
  % `load` never reads these. They are for code that looks whether the file is there.
  [~, variable] = bm_data_file(file);
  contents.(variable) = state.matrix;
  builtin('save', '-v6', file, '-struct', 'contents');
end

function results = call_function(state)
  eval(state.define);
  inputs = state.inputs;
  if ~isempty(state.spaces)
    env = struct('n_states', state.spaces(1), 'n_actions', state.spaces(2), 'reset', @bm_reset, 'step', @bm_step);
    inputs = [{env}, inputs];
  end
  results = cell(1, state.result_count);
  [results{:}] = feval(state.callee, inputs{:});
end
