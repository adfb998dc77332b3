classdef World < handle
  % The assignment's first public world, for your own experiments and plots:  env = World();
  % States and actions count from 1. The grader gives your code an env of its own, with reset and step.
  properties
    n_states
    n_actions
    terminal
    returns = []  % of each episode
    path = []     % the states of the latest episode
    data
  end

  methods
    function env = World()
      worlds = jsondecode(fileread(fullfile(fileparts(mfilename('fullpath')), 'worlds.json')));
      if iscell(worlds)
        env.data = worlds{1};
      else
        env.data = worlds(1);
      end
      env.n_states = size(env.data.next_states, 1);
      env.n_actions = size(env.data.next_states, 2);
      env.terminal = env.data.terminal;
    end

    function s = reset(env)
      s = draw_from(env.data.start);
      env.path = s;
    end

    function [s2, r, terminated, truncated] = step(env, a)
      if isscalar(env.path)
        env.returns(end + 1) = 0;
      end
      s = env.path(end);
      outcome = draw_from(env.data.probabilities(s, a, :));
      s2 = env.data.next_states(s, a, outcome) + 1;
      r = env.data.rewards(s, a, outcome);
      env.path(end + 1) = s2;
      env.returns(end) = env.returns(end) + r;
      terminated = env.terminal(s2);
      truncated = ~terminated && numel(env.path) - 1 == env.data.max_steps;
    end

    function draw(env, Q, path)
      % The best action of Q in each cell, and a path. For a world that is not a grid, each state's best value.
      if isempty(env.data.cells)
        states = find(~env.terminal(:));
        plot(states, max(Q(states, :), [], 2), '.');
        xlabel state
        ylabel value
        return
      end
      if nargin < 3
        path = [];
      end
      offsets = struct('up', [0 -1], 'right', [1 0], 'down', [0 1], 'left', [-1 0]);
      cells = env.data.cells;
      hold on
      for s = find(~env.terminal(:) & cells(:, 1) >= 0)'
        [~, a] = max(Q(s, :));
        d = offsets.(env.data.directions{a}) / 2;
        quiver(cells(s, 2) - d(1) / 2, cells(s, 1) - d(2) / 2, d(1), d(2), 0, 'k', 'MaxHeadSize', 0.3);
      end
      path = path(cells(path, 1) >= 0);
      plot(cells(path, 2), cells(path, 1), 'r', 'LineWidth', 2);
      axis equal
      axis([0 max(cells(:, 2)) 0 max(cells(:, 1))] + [-0.5 0.5 -0.5 0.5]);
      axis ij
      xlabel column
      ylabel row
    end
  end
end

function index = draw_from(chances)
  totals = cumsum(chances(:));
  index = find(totals >= rand() * totals(end), 1);
end
