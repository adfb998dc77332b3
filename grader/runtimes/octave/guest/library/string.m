classdef string
  % MATLAB's string arrays. What is not defined here raises, and the run then ends as unsupported.
  properties
    texts = {''};
  end

  methods
    function s = string(value)
      if nargin == 0
        return
      elseif ischar(value)
        s.texts = {value};
        if rows(value) > 1
          s.texts = num2cell(value, 2);
        end
      elseif isa(value, 'string')
        s = value;
      elseif iscell(value)
        s.texts = cellfun(@(item) char(string(item)), value, 'UniformOutput', false);
      elseif islogical(value)
        s.texts = reshape({'false', 'true'}(value + 1), size(value));
      else
        s.texts = arrayfun(@num2str, value, 'UniformOutput', false);
      end
    end

    function texts = cellstr(s), texts = s.texts; end
    function text = char(s), text = char(s.texts(:)); end
    function numbers = double(s), numbers = str2double(s.texts); end
    function yes = isstring(s), yes = true; end
    function yes = isempty(s), yes = isempty(s.texts); end
    function yes = isscalar(s), yes = isscalar(s.texts); end
    function count = length(s), count = length(s.texts); end
    function varargout = size(s, varargin), [varargout{1:max(1, nargout)}] = size(s.texts, varargin{:}); end
    function s = transpose(s), s.texts = s.texts'; end
    function s = ctranspose(s), s.texts = s.texts'; end
    function s = reshape(s, varargin), s.texts = reshape(s.texts, varargin{:}); end
    function s = repmat(s, varargin), s.texts = repmat(s.texts, varargin{:}); end
    function s = horzcat(varargin), s = concatenate(2, varargin); end
    function s = vertcat(varargin), s = concatenate(1, varargin); end
    function s = plus(a, b), s = string(append(cellstr(string(a)), cellstr(string(b)))); end
    function yes = eq(a, b), yes = strcmp(a, b); end
    function yes = ne(a, b), yes = ~eq(a, b); end
    function yes = isequal(a, b), yes = isequal(bm_plain(a, b){:}); end
    function s = flip(s, varargin), s.texts = flip(s.texts, varargin{:}); end
    function s = fliplr(s), s = flip(s, 2); end
    function s = flipud(s), s = flip(s, 1); end
    function [s, order] = sort(s, varargin), [s.texts, order] = sort(s.texts, varargin{:}); end
    function s = unique(s, varargin), s.texts = unique(s.texts, varargin{:}); end

    function yes = strcmp(a, b)
      if isobject(a), a = a.texts; end
      if isobject(b), b = b.texts; end
      yes = strcmp(a, b);
    end

    function count = numel(s, varargin)
      count = 1;  % with indices, Octave is asking how many values an index gives
      if nargin == 1
        count = numel(s.texts);
      end
    end

    function last = end(s, place, count)
      shape = [size(s.texts), ones(1, count)];
      last = shape(place);
      if place == count
        last = prod(shape(place:end));
      end
    end

    function varargout = subsref(s, index)
      if strcmp(index(1).type, '{}')
        varargout = {subsref(s.texts, index)};
        return
      elseif strcmp(index(1).type, '.')
        bm_unsupported('a method of a string');
      end
      s.texts = s.texts(index(1).subs{:});
      varargout = {s};
      if numel(index) > 1
        varargout = {subsref(s, index(2:end))};
      end
    end

    function s = subsasgn(s, index, value)
      if ~strcmp(index(1).type, '()')
        s.texts = subsasgn(s.texts, index, value);
      elseif isnumeric(value) && isempty(value)
        s.texts(index.subs{:}) = [];
      else
        s.texts(index.subs{:}) = cellstr(string(value));
        s.texts(cellfun('isempty', s.texts)) = {''};
      end
    end

    function disp(s)
      for row = 1:rows(s.texts)
        printf('%s\n', strjoin(s.texts(row, :), '    '));
      end
    end
  end

  methods (Static)
    function s = empty(varargin), s = strings(0, 0); end
  end
end

function s = concatenate(dimension, parts)
  parts = cellfun(@(part) cellstr(string(part)), parts, 'UniformOutput', false);
  s = string(cat(dimension, parts{:}));
end
