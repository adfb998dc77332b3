classdef table
  % Enough of a table to collect results, read them back and show them.
  properties
    columns = {};
    names = {};
    row_names = {};
  end

  methods
    function t = table(varargin)
      is_option = @(value) ischar(value) && any(strcmpi(value, {'VariableNames', 'RowNames', 'Size'}));
      count = find([cellfun(is_option, varargin), true], 1) - 1;
      t.columns = varargin(1:count);
      for k = count + 1:2:nargin
        value = varargin{k + 1};
        switch lower(char(varargin{k}))
          case 'variablenames'
            t.names = cellstr(value)(:)';
          case 'rownames'
            t.row_names = cellstr(value)(:);
          case 'size'
            height = value(1);
          case 'variabletypes'
            t.columns = cellfun(@(type) blank_column(type, height), cellstr(value)(:)', 'UniformOutput', false);
          otherwise
            bm_unsupported(['a table with ' char(varargin{k})]);
        end
      end
      for k = numel(t.names) + 1:numel(t.columns)
        t.names{k} = sprintf('Var%d', k);
      end
    end

    function varargout = size(t, varargin)
      count = max([0, cellfun(@(column) size(column, 1), t.columns)]);
      [varargout{1:max(1, nargout)}] = size(sparse(count, numel(t.columns)), varargin{:});
    end

    function count = numel(t, varargin), count = 1; end  % Octave asks this for how many values an index gives
    function last = end(t, place, ~), last = size(t, place); end
    function yes = isempty(t), yes = any(size(t) == 0); end
    function values = table2array(t), values = horzcat(t.columns{:}); end

    function t = vertcat(varargin)
      parts = varargin(~cellfun(@isempty, varargin));
      t = [parts, {table()}]{1};
      if isa(varargin{1}, 'table') && iscell(t)
        t = cell2table(t, 'VariableNames', varargin{1}.names);
      end
      for part = parts(2:end)
        below = part{1};
        if iscell(below)
          below = cell2table(below);
        end
        t.columns = cellfun(@vertcat, t.columns, below.columns, 'UniformOutput', false);
      end
    end

    function varargout = subsref(t, index)
      if strcmp(index(1).subs, 'Properties')
        value = struct('VariableNames', {t.names}, 'RowNames', {t.row_names});
      elseif strcmp(index(1).type, '.')
        value = t.columns{find_places(index(1).subs, t.names)};
      else
        [across, down] = select(t, index(1).subs);
        value = t;
        value.names = t.names(down);
        value.columns = cellfun(@(column) column(across, :), t.columns(down), 'UniformOutput', false);
        if ~isempty(t.row_names)
          value.row_names = t.row_names(across);
        end
        if strcmp(index(1).type, '{}')
          value = table2array(value);
        end
      end
      if numel(index) > 1
        value = subsref(value, index(2:end));
      end
      varargout = {value};
    end

    function t = subsasgn(t, index, value)
      if ~strcmp(index(1).type, '.')
        t = set_block(t, index, value);
      elseif ~strcmp(index(1).subs, 'Properties')
        place = find([strcmp(index(1).subs, t.names), true], 1);
        t.names{place} = index(1).subs;
        if numel(index) > 1
          value = subsasgn([t.columns, {zeros(size(t, 1), 1)}]{place}, index(2:end), value);
        end
        t.columns{place} = value;
      elseif numel(index) == 2 && strcmp(index(2).subs, 'VariableNames')
        t.names = cellstr(value)(:)';
      elseif numel(index) == 2 && strcmp(index(2).subs, 'RowNames')
        t.row_names = cellstr(value)(:);
      end
    end

    function disp(t)
      printf('    %s', t.names{:});
      printf('\n');
      for row = 1:size(t, 1)
        cells = cellfun(@(column) strjoin(cellstr(string(column(row, :))), ' '), t.columns, 'UniformOutput', false);
        if ~isempty(t.row_names)
          cells = [t.row_names(row), cells];
        end
        printf('    %s', cells{:});
        printf('\n');
      end
    end
  end

  methods (Access = private)
    function [across, down] = select(t, subscripts)
      across = find_places(subscripts{1}, t.row_names);
      down = (1:numel(t.names))(find_places(subscripts{2}, t.names));
    end

    function t = set_block(t, index, value)
      if numel(index) > 1 || isempty(value)
        bm_unsupported('this way to change a table');
      elseif iscell(value) && strcmp(index.type, '()')
        value = cell2table(value);
      elseif ~isa(value, 'table')
        value = array2table(value);
      end
      [across, down] = select(t, index.subs);
      for k = 1:numel(down)
        column = t.columns{down(k)};
        column(across, :) = value.columns{min(k, numel(value.columns))};
        t.columns{down(k)} = column;
      end
    end
  end
end

function places = find_places(subscript, names)
  places = bm_plain(subscript){1};
  if iscell(places) || (ischar(places) && ~strcmp(places, ':'))
    [found, places] = ismember(cellstr(places), names);
    if ~all(found)
      bm_unsupported('this name in a table');
    end
  end
end

function column = blank_column(type, height)
  switch type
    case 'string'
      column = strings(height, 1);
    case {'cell', 'cellstr'}
      column = repmat({''}, height, 1);
    otherwise
      column = cast(zeros(height, 1), type);
  end
end
