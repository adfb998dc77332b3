classdef table
  % Enough of a table to collect results, show them and save them.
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
      t.names = arrayfun(@(k) sprintf('Var%d', k), 1:count, 'UniformOutput', false);
      for k = count + 1:2:nargin
        if strcmpi(varargin{k}, 'VariableNames')
          t.names = cellstr(varargin{k + 1})(:)';
        elseif strcmpi(varargin{k}, 'RowNames')
          t.row_names = cellstr(varargin{k + 1});
        else
          bm_unsupported(['a table with ' varargin{k}]);
        end
      end
    end

    function varargout = size(t, varargin)
      count = max([0, cellfun(@(column) size(column, 1), t.columns)]);
      [varargout{1:max(1, nargout)}] = size(sparse(count, numel(t.columns)), varargin{:});
    end

    function yes = isempty(t), yes = any(size(t) == 0); end
    function values = table2array(t), values = horzcat(t.columns{:}); end

    function t = vertcat(varargin)
      parts = varargin(~cellfun(@isempty, varargin));
      t = [parts, {table()}]{1};
      for part = parts(2:end)
        below = part{1};
        if iscell(below)
          below = cell2table(below);
        end
        t.columns = cellfun(@vertcat, t.columns, below.columns, 'UniformOutput', false);
      end
    end

    function varargout = subsref(t, index)
      if ~strcmp(index(1).type, '.') || ~any(found = strcmp(index(1).subs, t.names))
        bm_unsupported('this way to index a table');
      end
      varargout = t.columns(found);
      if numel(index) > 1
        varargout = {subsref(varargout{1}, index(2:end))};
      end
    end

    function t = subsasgn(t, index, value)
      if ~strcmp(index(1).type, '.')
        bm_unsupported('this way to change a table');
      elseif ~strcmp(index(1).subs, 'Properties')
        place = find([strcmp(index(1).subs, t.names), true], 1);
        t.names{place} = index(1).subs;
        if numel(index) > 1
          value = subsasgn(t.columns{place}, index(2:end), value);
        end
        t.columns{place} = value;
      elseif numel(index) == 2 && strcmp(index(2).subs, 'VariableNames')
        t.names = cellstr(value)(:)';
      elseif numel(index) == 2 && strcmp(index(2).subs, 'RowNames')
        t.row_names = cellstr(value);
      end
    end

    function disp(t)
      printf('    %s', t.names{:});
      printf('\n');
      for row = 1:size(t, 1)
        cells = cellfun(@(column) strjoin(cellstr(string(column(row, :))), ' '), t.columns, 'UniformOutput', false);
        printf('    %s', t.row_names{row(row <= end)}, cells{:});
        printf('\n');
      end
    end
  end
end
