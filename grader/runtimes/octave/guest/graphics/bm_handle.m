classdef bm_handle
  % Handles to figures, axes and what is drawn on them. Any property can be set or read.
  properties
    ids = [];  % of the axes that each belongs to
    is_axes = false;
  end

  methods
    function h = bm_handle(ids, is_axes)
      if nargin
        h.ids = ids;
        h.is_axes = nargin > 1 && is_axes;
      end
    end

    function id = axes_id(h), id = h.is_axes * [h.ids(:); 0](1); end
    function ids = double(h), ids = h.ids; end
    function yes = isempty(h), yes = isempty(h.ids); end
    function count = length(h), count = numel(h.ids); end
    function count = numel(h, varargin), count = merge(nargin == 1, numel(h.ids), 1); end
    function last = end(h, varargin), last = max(1, numel(h.ids)); end
    function yes = eq(a, b), yes = double(a) == double(b); end
    function yes = ne(a, b), yes = double(a) ~= double(b); end
    function h = vertcat(varargin), h = horzcat(varargin{:}); end
    function delete(~), end
    function open(~), end
    function disp(~), disp('  graphics object'); end

    function h = horzcat(varargin)
      ids = cellfun(@(part) double(part)(:)', varargin, 'UniformOutput', false);
      h = bm_handle([ids{:}]);
    end

    function varargout = subsref(h, index)
      value = h;
      for k = 1:numel(index)
        if ~isa(value, 'bm_handle')
          value = subsref(value, index(k:end));
          break
        elseif strcmp(index(k).type, '.')
          value = bm_graphics('get', value, index(k).subs);
        elseif isscalar(index(k).subs) && isnumeric(place = index(k).subs{1}) && all(place <= numel(value.ids))
          value.ids = value.ids(place);
        end
      end
      varargout = {value};
    end

    function h = subsasgn(h, index, value)
      if ~isa(h, 'bm_handle')
        h = bm_handle();
      end
      if strcmp(index(end).type, '.') && (isscalar(index) || ~strcmp(index(end - 1).type, '.'))
        bm_graphics('set', subsref(h, index(1:end - 1)), index(end).subs, value);
      elseif numel(index) == 2 && strcmp(index(2).subs, 'String') && any(strcmp(index(1).subs, {'Title', 'XLabel', 'YLabel'}))
        bm_graphics(lower(index(1).subs), h, value);
      elseif isscalar(index) && isa(value, 'bm_handle')
        h.ids(index.subs{:}) = [value.ids, 0](1);
        h.is_axes = value.is_axes;
      end
    end
  end
end
